<orders>
  <order id="1101" status="shipped">
    <placed>2025-03-10</placed><shipped>2025-03-12</shipped>
    <line sku="PO-415" qty="1" price="32.50" amount="32.50"/>
    <total>32.50</total>
  </order>
  <order id="1102" status="shipped">
    <placed>2025-03-10</placed><shipped>2025-03-13</shipped>
    <line sku="MU-322" qty="1" price="11.80" amount="11.80"/>
    <line sku="MU-301" qty="2" price="7.25" amount="14.50"/>
    <total>26.30</total>
  </order>
  <order id="1103" status="open">
    <placed>2025-03-10</placed>
    <line sku="MU-322" qty="6" price="11.80" amount="70.80"/>
    <total>70.80</total>
  </order>
  <order id="1104" status="open">
    <placed>2025-03-10</placed>
    <line sku="TE-140" qty="1" price="8.75" amount="8.75"/>
    <line sku="FI-501" qty="1" price="2.95" amount="2.95"/>
    <total>11.70</total>
  </order>
  <order id="1105" status="shipped">
    <placed>2025-03-10</placed><shipped>2025-03-12</shipped>
    <line sku="CO-215" qty="1" price="12.40" amount="12.40"/>
    <total>12.40</total>
  </order>
  <order id="1106" status="open">
    <placed>2025-03-10</placed>
    <line sku="CO-201" qty="2" price="9.90" amount="19.80"/>
    <line sku="GR-620" qty="1" price="45.00" amount="45.00"/>
    <line sku="CO-230" qty="3" price="15.00" amount="45.00"/>
    <total>109.80</total>
  </order>
  <order id="1107" status="shipped">
    <placed>2025-03-10</placed><shipped>2025-03-11</shipped>
    <line sku="GR-620" qty="3" price="45.00" amount="135.00"/>
    <line sku="CO-215" qty="1" price="12.40" amount="12.40"/>
    <total>147.40</total>
  </order>
  <order id="1108" status="open">
    <placed>2025-03-10</placed>
    <line sku="CO-230" qty="1" price="15.00" amount="15.00"/>
    <line sku="TE-140" qty="2" price="8.75" amount="17.50"/>
    <total>32.50</total>
  </order>
  <order id="1109" status="open">
    <placed>2025-03-10</placed>
    <line sku="TE-140" qty="1" price="8.75" amount="8.75"/>
    <line sku="PO-415" qty="1" price="32.50" amount="32.50"/>
    <line sku="CO-201" qty="1" price="9.90" amount="9.90"/>
    <total>51.15</total>
  </order>
  <order id="1110" status="shipped">
    <placed>2025-03-10</placed><shipped>2025-03-12</shipped>
    <line sku="TE-101" qty="1" price="4.50" amount="4.50"/>
    <line sku="CO-201" qty="1" price="9.90" amount="9.90"/>
    <total>14.40</total>
  </order>
  <order id="1111" status="open">
    <placed>2025-03-10</placed>
    <line sku="CO-201" qty="2" price="9.90" amount="19.80"/>
    <line sku="CO-230" qty="3" price="15.00" amount="45.00"/>
    <total>64.80</total>
  </order>
  <order id="1112" status="open">
    <placed>2025-03-10</placed>
    <line sku="CO-230" qty="1" price="15.00" amount="15.00"/>
    <line sku="TE-102" qty="5" price="6.20" amount="31.00"/>
    <line sku="TE-140" qty="3" price="8.75" amount="26.25"/>
    <total>72.25</total>
  </order>
  <order id="1113" status="open">
    <placed>2025-03-10</placed>
    <line sku="FI-501" qty="2" price="2.95" amount="5.90"/>
    <line sku="PO-410" qty="1" price="24.00" amount="24.00"/>
    <total>29.90</total>
  </order>
  <order id="1114" status="shipped">
    <placed>2025-03-10</placed><shipped>2025-03-13</shipped>
    <line sku="PO-415" qty="2" price="32.50" amount="65.00"/>
    <total>65.00</total>
  </order>
  <order id="1115" status="shipped">
    <placed>2025-03-10</placed><shipped>2025-03-13</shipped>
    <line sku="CO-230" qty="3" price="15.00" amount="45.00"/>
    <total>45.00</total>
  </order>
  <order id="1116" status="shipped">
    <placed>2025-03-10</placed><shipped>2025-03-14</shipped>
    <line sku="CO-201" qty="1" price="9.90" amount="9.90"/>
    <total>9.90</total>
  </order>
  <order id="1117" status="open">
    <placed>2025-03-10</placed>
    <line sku="MU-322" qty="1" price="11.80" amount="11.80"/>
    <line sku="PO-410" qty="1" price="24.00" amount="24.00"/>
    <total>35.80</total>
  </order>
  <order id="1118" status="open">
    <placed>2025-03-10</placed>
    <line sku="MU-301" qty="1" price="7.25" amount="7.25"/>
    <line sku="FI-501" qty="1" price="2.95" amount="2.95"/>
    <line sku="TE-140" qty="7" price="8.75" amount="61.25"/>
    <total>71.45</total>
  </order>
  <order id="1119" status="shipped">
    <placed>2025-03-10</placed><shipped>2025-03-13</shipped>
    <line sku="MU-301" qty="1" price="7.25" amount="7.25"/>
    <line sku="CO-230" qty="1" price="15.00" amount="15.00"/>
    <total>22.25</total>
  </order>
  <order id="1120" status="open">
    <placed>2025-03-10</placed>
    <line sku="MU-322" qty="1" price="11.80" amount="11.80"/>
    <total>11.80</total>
  </order>
  <order id="1121" status="shipped">
    <placed>2025-03-11</placed><shipped>2025-03-14</shipped>
    <line sku="MU-301" qty="2" price="7.25" amount="14.50"/>
    <total>14.50</total>
  </order>
  <order id="1122" status="shipped">
    <placed>2025-03-11</placed><shipped>2025-03-15</shipped>
    <line sku="CO-215" qty="2" price="12.40" amount="24.80"/>
    <line sku="FI-501" qty="1" price="2.95" amount="2.95"/>
    <line sku="MU-322" qty="2" price="11.80" amount="23.60"/>
    <total>51.35</total>
  </order>
  <order id="1123" status="open">
    <placed>2025-03-11</placed>
    <line sku="CO-201" qty="2" price="9.90" amount="19.80"/>
    <line sku="MU-301" qty="2" price="7.25" amount="14.50"/>
    <total>34.30</total>
  </order>
  <order id="1124" status="open">
    <placed>2025-03-11</placed>
    <line sku="PO-415" qty="1" price="32.50" amount="32.50"/>
    <line sku="MU-322" qty="3" price="11.80" amount="35.40"/>
    <total>67.90</total>
  </order>
  <order id="1125" status="shipped">
    <placed>2025-03-11</placed><shipped>2025-03-11</shipped>
    <line sku="TE-102" qty="1" price="6.20" amount="6.20"/>
    <line sku="CO-201" qty="1" price="9.90" amount="9.90"/>
    <line sku="PO-415" qty="6" price="32.50" amount="195.00"/>
    <total>211.10</total>
  </order>
  <order id="1126" status="shipped">
    <placed>2025-03-11</placed><shipped>2025-03-15</shipped>
    <line sku="FI-501" qty="1" price="2.95" amount="2.95"/>
    <line sku="GR-620" qty="1" price="45.00" amount="45.00"/>
    <line sku="TE-102" qty="1" price="6.20" amount="6.20"/>
    <total>54.15</total>
  </order>
  <order id="1127" status="shipped">
    <placed>2025-03-11</placed><shipped>2025-03-11</shipped>
    <line sku="GR-620" qty="1" price="45.00" amount="45.00"/>
    <line sku="CO-201" qty="3" price="9.90" amount="29.70"/>
    <total>74.70</total>
  </order>
  <order id="1128" status="open">
    <placed>2025-03-11</placed>
    <line sku="TE-102" qty="6" price="6.20" amount="37.20"/>
    <total>37.20</total>
  </order>
  <order id="1129" status="shipped">
    <placed>2025-03-11</placed><shipped>2025-03-13</shipped>
    <line sku="TE-101" qty="2" price="4.50" amount="9.00"/>
    <line sku="PO-415" qty="1" price="32.50" amount="32.50"/>
    <line sku="FI-501" qty="1" price="2.95" amount="2.95"/>
    <total>44.45</total>
  </order>
  <order id="1130" status="shipped">
    <placed>2025-03-11</placed><shipped>2025-03-15</shipped>
    <line sku="MU-322" qty="2" price="11.80" amount="23.60"/>
    <line sku="TE-140" qty="1" price="8.75" amount="8.75"/>
    <line sku="CO-201" qty="3" price="9.90" amount="29.70"/>
    <total>62.05</total>
  </order>
  <order id="1131" status="shipped">
    <placed>2025-03-11</placed><shipped>2025-03-13</shipped>
    <line sku="MU-301" qty="1" price="7.25" amount="7.25"/>
    <line sku="MU-322" qty="2" price="11.80" amount="23.60"/>
    <line sku="TE-140" qty="2" price="8.75" amount="17.50"/>
    <total>48.35</total>
  </order>
  <order id="1132" status="open">
    <placed>2025-03-11</placed>
    <line sku="FI-501" qty="1" price="2.95" amount="2.95"/>
    <total>2.95</total>
  </order>
  <order id="1133" status="shipped">
    <placed>2025-03-11</placed><shipped>2025-03-14</shipped>
    <line sku="CO-230" qty="1" price="15.00" amount="15.00"/>
    <total>15.00</total>
  </order>
  <order id="1134" status="shipped">
    <placed>2025-03-11</placed><shipped>2025-03-15</shipped>
    <line sku="TE-102" qty="1" price="6.20" amount="6.20"/>
    <total>6.20</total>
  </order>
  <order id="1135" status="shipped">
    <placed>2025-03-11</placed><shipped>2025-03-12</shipped>
    <line sku="TE-140" qty="1" price="8.75" amount="8.75"/>
    <line sku="MU-322" qty="2" price="11.80" amount="23.60"/>
    <line sku="TE-102" qty="2" price="6.20" amount="12.40"/>
    <total>44.75</total>
  </order>
  <order id="1136" status="open">
    <placed>2025-03-11</placed>
    <line sku="CO-215" qty="4" price="12.40" amount="49.60"/>
    <line sku="TE-101" qty="1" price="4.50" amount="4.50"/>
    <total>54.10</total>
  </order>
  <order id="1137" status="open">
    <placed>2025-03-11</placed>
    <line sku="GR-620" qty="2" price="45.00" amount="90.00"/>
    <total>90.00</total>
  </order>
  <order id="1138" status="shipped">
    <placed>2025-03-11</placed><shipped>2025-03-13</shipped>
    <line sku="FI-501" qty="2" price="2.95" amount="5.90"/>
    <line sku="MU-301" qty="2" price="7.25" amount="14.50"/>
    <total>20.40</total>
  </order>
  <order id="1139" status="shipped">
    <placed>2025-03-11</placed><shipped>2025-03-15</shipped>
    <line sku="PO-410" qty="1" price="24.00" amount="24.00"/>
    <total>24.00</total>
  </order>
  <order id="1140" status="shipped">
    <placed>2025-03-11</placed><shipped>2025-03-12</shipped>
    <line sku="FI-501" qty="2" price="2.95" amount="5.90"/>
    <line sku="PO-410" qty="5" price="24.00" amount="120.00"/>
    <total>125.90</total>
  </order>
  <order id="1141" status="shipped">
    <placed>2025-03-12</placed><shipped>2025-03-13</shipped>
    <line sku="PO-410" qty="1" price="24.00" amount="24.00"/>
    <line sku="CO-215" qty="1" price="12.40" amount="12.40"/>
    <line sku="CO-201" qty="1" price="9.90" amount="9.90"/>
    <total>46.30</total>
  </order>
  <order id="1142" status="open">
    <placed>2025-03-12</placed>
    <line sku="TE-101" qty="3" price="4.50" amount="13.50"/>
    <total>13.50</total>
  </order>
  <order id="1143" status="shipped">
    <placed>2025-03-12</placed><shipped>2025-03-16</shipped>
    <line sku="TE-140" qty="4" price="8.75" amount="35.00"/>
    <total>35.00</total>
  </order>
  <order id="1144" status="shipped">
    <placed>2025-03-12</placed><shipped>2025-03-12</shipped>
    <line sku="MU-301" qty="1" price="7.25" amount="7.25"/>
    <total>7.25</total>
  </order>
  <order id="1145" status="open">
    <placed>2025-03-12</placed>
    <line sku="MU-301" qty="2" price="7.25" amount="14.50"/>
    <line sku="CO-230" qty="2" price="15.00" amount="30.00"/>
    <total>44.50</total>
  </order>
  <order id="1146" status="open">
    <placed>2025-03-12</placed>
    <line sku="PO-410" qty="1" price="24.00" amount="24.00"/>
    <line sku="MU-322" qty="2" price="11.80" amount="23.60"/>
    <line sku="CO-201" qty="1" price="9.90" amount="9.90"/>
    <total>57.50</total>
  </order>
  <order id="1147" status="shipped">
    <placed>2025-03-12</placed><shipped>2025-03-14</shipped>
    <line sku="TE-140" qty="2" price="8.75" amount="17.50"/>
    <line sku="CO-215" qty="5" price="12.40" amount="62.00"/>
    <total>79.50</total>
  </order>
  <order id="1148" status="open">
    <placed>2025-03-12</placed>
    <line sku="MU-301" qty="5" price="7.25" amount="36.25"/>
    <line sku="FI-501" qty="1" price="2.95" amount="2.95"/>
    <total>39.20</total>
  </order>
  <order id="1149" status="shipped">
    <placed>2025-03-12</placed><shipped>2025-03-15</shipped>
    <line sku="TE-101" qty="1" price="4.50" amount="4.50"/>
    <total>4.50</total>
  </order>
  <order id="1150" status="open">
    <placed>2025-03-12</placed>
    <line sku="PO-415" qty="1" price="32.50" amount="32.50"/>
    <total>32.50</total>
  </order>
  <order id="1151" status="shipped">
    <placed>2025-03-12</placed><shipped>2025-03-12</shipped>
    <line sku="GR-620" qty="2" price="45.00" amount="90.00"/>
    <total>90.00</total>
  </order>
  <order id="1152" status="open">
    <placed>2025-03-12</placed>
    <line sku="PO-415" qty="2" price="32.50" amount="65.00"/>
    <total>65.00</total>
  </order>
  <order id="1153" status="shipped">
    <placed>2025-03-12</placed><shipped>2025-03-12</shipped>
    <line sku="FI-501" qty="2" price="2.95" amount="5.90"/>
    <line sku="CO-215" qty="1" price="12.40" amount="12.40"/>
    <total>18.30</total>
  </order>
  <order id="1154" status="open">
    <placed>2025-03-12</placed>
    <line sku="MU-301" qty="3" price="7.25" amount="21.75"/>
    <total>21.75</total>
  </order>
  <order id="1155" status="open">
    <placed>2025-03-12</placed>
    <line sku="MU-322" qty="1" price="11.80" amount="11.80"/>
    <line sku="PO-415" qty="6" price="32.50" amount="195.00"/>
    <total>206.80</total>
  </order>
  <order id="1156" status="shipped">
    <placed>2025-03-12</placed><shipped>2025-03-16</shipped>
    <line sku="CO-201" qty="2" price="9.90" amount="19.80"/>
    <line sku="PO-410" qty="6" price="24.00" amount="144.00"/>
    <total>163.80</total>
  </order>
  <order id="1157" status="shipped">
    <placed>2025-03-12</placed><shipped>2025-03-16</shipped>
    <line sku="PO-415" qty="1" price="32.50" amount="32.50"/>
    <line sku="CO-201" qty="1" price="9.90" amount="9.90"/>
    <total>42.40</total>
  </order>
  <order id="1158" status="shipped">
    <placed>2025-03-12</placed><shipped>2025-03-15</shipped>
    <line sku="TE-102" qty="2" price="6.20" amount="12.40"/>
    <line sku="TE-140" qty="1" price="8.75" amount="8.75"/>
    <line sku="TE-101" qty="1" price="4.50" amount="4.50"/>
    <total>25.65</total>
  </order>
  <order id="1159" status="shipped">
    <placed>2025-03-12</placed><shipped>2025-03-14</shipped>
    <line sku="MU-322" qty="12" price="11.80" amount="141.60"/>
    <line sku="CO-201" qty="3" price="9.90" amount="29.70"/>
    <total>171.30</total>
  </order>
  <order id="1160" status="open">
    <placed>2025-03-12</placed>
    <line sku="MU-322" qty="3" price="11.80" amount="35.40"/>
    <total>35.40</total>
  </order>
  <order id="1161" status="shipped">
    <placed>2025-03-13</placed><shipped>2025-03-15</shipped>
    <line sku="MU-322" qty="1" price="11.80" amount="11.80"/>
    <total>11.80</total>
  </order>
  <order id="1162" status="open">
    <placed>2025-03-13</placed>
    <line sku="GR-620" qty="2" price="45.00" amount="90.00"/>
    <line sku="CO-201" qty="1" price="9.90" amount="9.90"/>
    <total>99.90</total>
  </order>
  <order id="1163" status="shipped">
    <placed>2025-03-13</placed><shipped>2025-03-13</shipped>
    <line sku="CO-215" qty="2" price="12.40" amount="24.80"/>
    <total>24.80</total>
  </order>
  <order id="1164" status="shipped">
    <placed>2025-03-13</placed><shipped>2025-03-16</shipped>
    <line sku="FI-501" qty="2" price="2.95" amount="5.90"/>
    <total>5.90</total>
  </order>
  <order id="1165" status="shipped">
    <placed>2025-03-13</placed><shipped>2025-03-13</shipped>
    <line sku="PO-410" qty="1" price="24.00" amount="24.00"/>
    <line sku="CO-230" qty="5" price="15.00" amount="75.00"/>
    <line sku="TE-140" qty="5" price="8.75" amount="43.75"/>
    <total>142.75</total>
  </order>
  <order id="1166" status="open">
    <placed>2025-03-13</placed>
    <line sku="CO-215" qty="1" price="12.40" amount="12.40"/>
    <line sku="GR-620" qty="2" price="45.00" amount="90.00"/>
    <total>102.40</total>
  </order>
  <order id="1167" status="shipped">
    <placed>2025-03-13</placed><shipped>2025-03-17</shipped>
    <line sku="GR-620" qty="2" price="45.00" amount="90.00"/>
    <total>90.00</total>
  </order>
  <order id="1168" status="open">
    <placed>2025-03-13</placed>
    <line sku="CO-215" qty="2" price="12.40" amount="24.80"/>
    <total>24.80</total>
  </order>
  <order id="1169" status="open">
    <placed>2025-03-13</placed>
    <line sku="PO-415" qty="1" price="32.50" amount="32.50"/>
    <line sku="TE-101" qty="4" price="4.50" amount="18.00"/>
    <total>50.50</total>
  </order>
  <order id="1170" status="open">
    <placed>2025-03-13</placed>
    <line sku="PO-415" qty="1" price="32.50" amount="32.50"/>
    <total>32.50</total>
  </order>
  <order id="1171" status="open">
    <placed>2025-03-13</placed>
    <line sku="TE-102" qty="1" price="6.20" amount="6.20"/>
    <line sku="CO-201" qty="3" price="9.90" amount="29.70"/>
    <total>35.90</total>
  </order>
  <order id="1172" status="open">
    <placed>2025-03-13</placed>
    <line sku="FI-501" qty="3" price="2.95" amount="8.85"/>
    <line sku="GR-620" qty="1" price="45.00" amount="45.00"/>
    <line sku="CO-201" qty="2" price="9.90" amount="19.80"/>
    <total>73.65</total>
  </order>
  <order id="1173" status="shipped">
    <placed>2025-03-13</placed><shipped>2025-03-17</shipped>
    <line sku="GR-620" qty="1" price="45.00" amount="45.00"/>
    <line sku="PO-410" qty="1" price="24.00" amount="24.00"/>
    <line sku="TE-102" qty="4" price="6.20" amount="24.80"/>
    <total>93.80</total>
  </order>
  <order id="1174" status="shipped">
    <placed>2025-03-13</placed><shipped>2025-03-13</shipped>
    <line sku="TE-101" qty="1" price="4.50" amount="4.50"/>
    <line sku="MU-322" qty="1" price="11.80" amount="11.80"/>
    <line sku="TE-102" qty="5" price="6.20" amount="31.00"/>
    <total>47.30</total>
  </order>
  <order id="1175" status="shipped">
    <placed>2025-03-13</placed><shipped>2025-03-17</shipped>
    <line sku="TE-140" qty="1" price="8.75" amount="8.75"/>
    <total>8.75</total>
  </order>
  <order id="1176" status="open">
    <placed>2025-03-13</placed>
    <line sku="GR-620" qty="3" price="45.00" amount="135.00"/>
    <line sku="PO-415" qty="1" price="32.50" amount="32.50"/>
    <line sku="MU-301" qty="1" price="7.25" amount="7.25"/>
    <total>174.75</total>
  </order>
  <order id="1177" status="open">
    <placed>2025-03-13</placed>
    <line sku="FI-501" qty="1" price="2.95" amount="2.95"/>
    <line sku="TE-101" qty="3" price="4.50" amount="13.50"/>
    <line sku="PO-410" qty="1" price="24.00" amount="24.00"/>
    <total>40.45</total>
  </order>
  <order id="1178" status="open">
    <placed>2025-03-13</placed>
    <line sku="GR-620" qty="2" price="45.00" amount="90.00"/>
    <line sku="TE-140" qty="1" price="8.75" amount="8.75"/>
    <total>98.75</total>
  </order>
  <order id="1179" status="open">
    <placed>2025-03-13</placed>
    <line sku="TE-102" qty="1" price="6.20" amount="6.20"/>
    <total>6.20</total>
  </order>
  <order id="1180" status="shipped">
    <placed>2025-03-13</placed><shipped>2025-03-16</shipped>
    <line sku="TE-140" qty="1" price="8.75" amount="8.75"/>
    <total>8.75</total>
  </order>
  <order id="1181" status="shipped">
    <placed>2025-03-14</placed><shipped>2025-03-14</shipped>
    <line sku="TE-101" qty="1" price="4.50" amount="4.50"/>
    <total>4.50</total>
  </order>
  <order id="1182" status="shipped">
    <placed>2025-03-14</placed><shipped>2025-03-18</shipped>
    <line sku="PO-415" qty="1" price="32.50" amount="32.50"/>
    <line sku="CO-215" qty="1" price="12.40" amount="12.40"/>
    <total>44.90</total>
  </order>
  <order id="1183" status="shipped">
    <placed>2025-03-14</placed><shipped>2025-03-14</shipped>
    <line sku="CO-201" qty="2" price="9.90" amount="19.80"/>
    <total>19.80</total>
  </order>
  <order id="1184" status="shipped">
    <placed>2025-03-14</placed><shipped>2025-03-14</shipped>
    <line sku="TE-101" qty="2" price="4.50" amount="9.00"/>
    <line sku="PO-410" qty="2" price="24.00" amount="48.00"/>
    <line sku="TE-140" qty="2" price="8.75" amount="17.50"/>
    <total>74.50</total>
  </order>
  <order id="1185" status="shipped">
    <placed>2025-03-14</placed><shipped>2025-03-18</shipped>
    <line sku="CO-215" qty="3" price="12.40" amount="37.20"/>
    <line sku="CO-201" qty="1" price="9.90" amount="9.90"/>
    <line sku="TE-140" qty="2" price="8.75" amount="17.50"/>
    <total>64.60</total>
  </order>
  <order id="1186" status="shipped">
    <placed>2025-03-14</placed><shipped>2025-03-16</shipped>
    <line sku="TE-102" qty="2" price="6.20" amount="12.40"/>
    <total>12.40</total>
  </order>
  <order id="1187" status="open">
    <placed>2025-03-14</placed>
    <line sku="GR-620" qty="1" price="45.00" amount="45.00"/>
    <line sku="PO-410" qty="1" price="24.00" amount="24.00"/>
    <total>69.00</total>
  </order>
  <order id="1188" status="shipped">
    <placed>2025-03-14</placed><shipped>2025-03-16</shipped>
    <line sku="PO-410" qty="1" price="24.00" amount="24.00"/>
    <line sku="MU-322" qty="1" price="11.80" amount="11.80"/>
    <total>35.80</total>
  </order>
  <order id="1189" status="open">
    <placed>2025-03-14</placed>
    <line sku="FI-501" qty="1" price="2.95" amount="2.95"/>
    <line sku="PO-410" qty="9" price="24.00" amount="216.00"/>
    <line sku="CO-215" qty="2" price="12.40" amount="24.80"/>
    <total>243.75</total>
  </order>
  <order id="1190" status="shipped">
    <placed>2025-03-14</placed><shipped>2025-03-18</shipped>
    <line sku="CO-230" qty="1" price="15.00" amount="15.00"/>
    <line sku="FI-501" qty="2" price="2.95" amount="5.90"/>
    <total>20.90</total>
  </order>
  <order id="1191" status="shipped">
    <placed>2025-03-14</placed><shipped>2025-03-15</shipped>
    <line sku="MU-301" qty="1" price="7.25" amount="7.25"/>
    <line sku="CO-201" qty="2" price="9.90" amount="19.80"/>
    <line sku="CO-230" qty="2" price="15.00" amount="30.00"/>
    <total>57.05</total>
  </order>
  <order id="1192" status="shipped">
    <placed>2025-03-14</placed><shipped>2025-03-16</shipped>
    <line sku="MU-322" qty="2" price="11.80" amount="23.60"/>
    <total>23.60</total>
  </order>
  <order id="1193" status="shipped">
    <placed>2025-03-14</placed><shipped>2025-03-18</shipped>
    <line sku="TE-101" qty="1" price="4.50" amount="4.50"/>
    <line sku="CO-215" qty="1" price="12.40" amount="12.40"/>
    <total>16.90</total>
  </order>
  <order id="1194" status="open">
    <placed>2025-03-14</placed>
    <line sku="CO-215" qty="2" price="12.40" amount="24.80"/>
    <total>24.80</total>
  </order>
  <order id="1195" status="open">
    <placed>2025-03-14</placed>
    <line sku="TE-102" qty="1" price="6.20" amount="6.20"/>
    <total>6.20</total>
  </order>
  <order id="1196" status="open">
    <placed>2025-03-14</placed>
    <line sku="MU-322" qty="3" price="11.80" amount="35.40"/>
    <line sku="CO-230" qty="1" price="15.00" amount="15.00"/>
    <line sku="MU-301" qty="1" price="7.25" amount="7.25"/>
    <total>57.65</total>
  </order>
  <order id="1197" status="shipped">
    <placed>2025-03-14</placed><shipped>2025-03-17</shipped>
    <line sku="CO-215" qty="3" price="12.40" amount="37.20"/>
    <line sku="GR-620" qty="1" price="45.00" amount="45.00"/>
    <total>82.20</total>
  </order>
  <order id="1198" status="open">
    <placed>2025-03-14</placed>
    <line sku="CO-215" qty="1" price="12.40" amount="12.40"/>
    <line sku="CO-230" qty="1" price="15.00" amount="15.00"/>
    <total>27.40</total>
  </order>
  <order id="1199" status="shipped">
    <placed>2025-03-14</placed><shipped>2025-03-18</shipped>
    <line sku="MU-322" qty="1" price="11.80" amount="11.80"/>
    <line sku="CO-215" qty="1" price="12.40" amount="12.40"/>
    <total>24.20</total>
  </order>
  <order id="1200" status="shipped">
    <placed>2025-03-14</placed><shipped>2025-03-16</shipped>
    <line sku="TE-102" qty="2" price="6.20" amount="12.40"/>
    <total>12.40</total>
  </order>
</orders>
