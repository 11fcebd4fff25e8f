<orders>
  <order id="1001" status="shipped">
    <placed>2025-03-03</placed><shipped>2025-03-06</shipped>
    <line sku="TE-140" qty="5" price="8.75" amount="43.75"/>
    <line sku="TE-102" qty="1" price="6.20" amount="6.20"/>
    <total>49.95</total>
  </order>
  <order id="1002" status="shipped">
    <placed>2025-03-03</placed><shipped>2025-03-04</shipped>
    <line sku="TE-102" qty="1" price="6.20" amount="6.20"/>
    <total>6.20</total>
  </order>
  <order id="1003" status="open">
    <placed>2025-03-03</placed>
    <line sku="FI-501" qty="2" price="2.95" amount="5.90"/>
    <line sku="MU-322" qty="2" price="11.80" amount="23.60"/>
    <total>29.50</total>
  </order>
  <order id="1004" status="shipped">
    <placed>2025-03-03</placed><shipped>2025-03-04</shipped>
    <line sku="GR-620" qty="5" price="45.00" amount="225.00"/>
    <line sku="CO-230" qty="3" price="15.00" amount="45.00"/>
    <total>270.00</total>
  </order>
  <order id="1005" status="shipped">
    <placed>2025-03-03</placed><shipped>2025-03-06</shipped>
    <line sku="CO-230" qty="2" price="15.00" amount="30.00"/>
    <total>30.00</total>
  </order>
  <order id="1006" status="open">
    <placed>2025-03-03</placed>
    <line sku="CO-201" qty="1" price="9.90" amount="9.90"/>
    <total>9.90</total>
  </order>
  <order id="1007" status="shipped">
    <placed>2025-03-03</placed><shipped>2025-03-04</shipped>
    <line sku="CO-230" qty="1" price="15.00" amount="15.00"/>
    <total>15.00</total>
  </order>
  <order id="1008" status="shipped">
    <placed>2025-03-03</placed><shipped>2025-03-04</shipped>
    <line sku="CO-230" qty="5" price="15.00" amount="75.00"/>
    <total>75.00</total>
  </order>
  <order id="1009" status="shipped">
    <placed>2025-03-03</placed><shipped>2025-03-04</shipped>
    <line sku="GR-620" qty="1" price="45.00" amount="45.00"/>
    <line sku="CO-201" qty="1" price="9.90" amount="9.90"/>
    <total>54.90</total>
  </order>
  <order id="1010" status="open">
    <placed>2025-03-03</placed>
    <line sku="GR-620" qty="2" price="45.00" amount="90.00"/>
    <line sku="TE-101" qty="2" price="4.50" amount="9.00"/>
    <total>99.00</total>
  </order>
  <order id="1011" status="open">
    <placed>2025-03-03</placed>
    <line sku="GR-620" qty="2" price="45.00" amount="90.00"/>
    <line sku="PO-410" qty="1" price="24.00" amount="24.00"/>
    <total>114.00</total>
  </order>
  <order id="1012" status="shipped">
    <placed>2025-03-03</placed><shipped>2025-03-03</shipped>
    <line sku="GR-620" qty="7" price="45.00" amount="315.00"/>
    <total>315.00</total>
  </order>
  <order id="1013" status="shipped">
    <placed>2025-03-03</placed><shipped>2025-03-06</shipped>
    <line sku="MU-322" qty="2" price="11.80" amount="23.60"/>
    <line sku="CO-201" qty="1" price="9.90" amount="9.90"/>
    <total>33.50</total>
  </order>
  <order id="1014" status="shipped">
    <placed>2025-03-03</placed><shipped>2025-03-04</shipped>
    <line sku="PO-410" qty="1" price="24.00" amount="24.00"/>
    <total>24.00</total>
  </order>
  <order id="1015" status="shipped">
    <placed>2025-03-03</placed><shipped>2025-03-06</shipped>
    <line sku="CO-215" qty="3" price="12.40" amount="37.20"/>
    <total>37.20</total>
  </order>
  <order id="1016" status="open">
    <placed>2025-03-03</placed>
    <line sku="PO-415" qty="3" price="32.50" amount="97.50"/>
    <line sku="GR-620" qty="1" price="45.00" amount="45.00"/>
    <total>142.50</total>
  </order>
  <order id="1017" status="shipped">
    <placed>2025-03-03</placed><shipped>2025-03-03</shipped>
    <line sku="MU-322" qty="5" price="11.80" amount="59.00"/>
    <total>59.00</total>
  </order>
  <order id="1018" status="open">
    <placed>2025-03-03</placed>
    <line sku="TE-101" qty="1" price="4.50" amount="4.50"/>
    <line sku="MU-301" qty="5" price="7.25" amount="36.25"/>
    <line sku="CO-230" qty="2" price="15.00" amount="30.00"/>
    <total>70.75</total>
  </order>
  <order id="1019" status="shipped">
    <placed>2025-03-03</placed><shipped>2025-03-05</shipped>
    <line sku="CO-230" qty="2" price="15.00" amount="30.00"/>
    <line sku="CO-215" qty="3" price="12.40" amount="37.20"/>
    <total>67.20</total>
  </order>
  <order id="1020" status="shipped">
    <placed>2025-03-03</placed><shipped>2025-03-07</shipped>
    <line sku="TE-140" qty="1" price="8.75" amount="8.75"/>
    <total>8.75</total>
  </order>
  <order id="1021" status="shipped">
    <placed>2025-03-04</placed><shipped>2025-03-06</shipped>
    <line sku="CO-201" qty="3" price="9.90" amount="29.70"/>
    <line sku="FI-501" qty="1" price="2.95" amount="2.95"/>
    <total>32.65</total>
  </order>
  <order id="1022" status="shipped">
    <placed>2025-03-04</placed><shipped>2025-03-07</shipped>
    <line sku="CO-230" qty="7" price="15.00" amount="105.00"/>
    <line sku="CO-201" qty="2" price="9.90" amount="19.80"/>
    <total>124.80</total>
  </order>
  <order id="1023" status="open">
    <placed>2025-03-04</placed>
    <line sku="CO-230" qty="7" price="15.00" amount="105.00"/>
    <total>105.00</total>
  </order>
  <order id="1024" status="shipped">
    <placed>2025-03-04</placed><shipped>2025-03-07</shipped>
    <line sku="CO-215" qty="1" price="12.40" amount="12.40"/>
    <line sku="CO-230" qty="1" price="15.00" amount="15.00"/>
    <total>27.40</total>
  </order>
  <order id="1025" status="open">
    <placed>2025-03-04</placed>
    <line sku="TE-101" qty="7" price="4.50" amount="31.50"/>
    <line sku="CO-230" qty="2" price="15.00" amount="30.00"/>
    <total>61.50</total>
  </order>
  <order id="1026" status="shipped">
    <placed>2025-03-04</placed><shipped>2025-03-05</shipped>
    <line sku="PO-410" qty="1" price="24.00" amount="24.00"/>
    <line sku="GR-620" qty="1" price="45.00" amount="45.00"/>
    <total>69.00</total>
  </order>
  <order id="1027" status="open">
    <placed>2025-03-04</placed>
    <line sku="CO-230" qty="4" price="15.00" amount="60.00"/>
    <line sku="TE-102" qty="1" price="6.20" amount="6.20"/>
    <line sku="PO-410" qty="2" price="24.00" amount="48.00"/>
    <total>114.20</total>
  </order>
  <order id="1028" status="shipped">
    <placed>2025-03-04</placed><shipped>2025-03-06</shipped>
    <line sku="MU-301" qty="2" price="7.25" amount="14.50"/>
    <line sku="CO-215" qty="2" price="12.40" amount="24.80"/>
    <line sku="TE-140" qty="3" price="8.75" amount="26.25"/>
    <total>65.55</total>
  </order>
  <order id="1029" status="shipped">
    <placed>2025-03-04</placed><shipped>2025-03-06</shipped>
    <line sku="PO-410" qty="3" price="24.00" amount="72.00"/>
    <line sku="GR-620" qty="2" price="45.00" amount="90.00"/>
    <total>162.00</total>
  </order>
  <order id="1030" status="shipped">
    <placed>2025-03-04</placed><shipped>2025-03-08</shipped>
    <line sku="TE-102" qty="2" price="6.20" amount="12.40"/>
    <line sku="CO-230" qty="1" price="15.00" amount="15.00"/>
    <total>27.40</total>
  </order>
  <order id="1031" status="shipped">
    <placed>2025-03-04</placed><shipped>2025-03-06</shipped>
    <line sku="TE-102" qty="2" price="6.20" amount="12.40"/>
    <line sku="GR-620" qty="3" price="45.00" amount="135.00"/>
    <total>147.40</total>
  </order>
  <order id="1032" status="open">
    <placed>2025-03-04</placed>
    <line sku="TE-140" qty="1" price="8.75" amount="8.75"/>
    <line sku="MU-322" qty="4" price="11.80" amount="47.20"/>
    <total>55.95</total>
  </order>
  <order id="1033" status="shipped">
    <placed>2025-03-04</placed><shipped>2025-03-06</shipped>
    <line sku="PO-415" qty="2" price="32.50" amount="65.00"/>
    <line sku="CO-230" qty="1" price="15.00" amount="15.00"/>
    <total>80.00</total>
  </order>
  <order id="1034" status="shipped">
    <placed>2025-03-04</placed><shipped>2025-03-05</shipped>
    <line sku="GR-620" qty="3" price="45.00" amount="135.00"/>
    <line sku="CO-215" qty="3" price="12.40" amount="37.20"/>
    <total>172.20</total>
  </order>
  <order id="1035" status="shipped">
    <placed>2025-03-04</placed><shipped>2025-03-06</shipped>
    <line sku="PO-415" qty="1" price="32.50" amount="32.50"/>
    <line sku="TE-102" qty="2" price="6.20" amount="12.40"/>
    <line sku="MU-322" qty="4" price="11.80" amount="47.20"/>
    <total>92.10</total>
  </order>
  <order id="1036" status="shipped">
    <placed>2025-03-04</placed><shipped>2025-03-07</shipped>
    <line sku="FI-501" qty="1" price="2.95" amount="2.95"/>
    <total>2.95</total>
  </order>
  <order id="1037" status="shipped">
    <placed>2025-03-04</placed><shipped>2025-03-05</shipped>
    <line sku="FI-501" qty="3" price="2.95" amount="8.85"/>
    <total>8.85</total>
  </order>
  <order id="1038" status="shipped">
    <placed>2025-03-04</placed><shipped>2025-03-05</shipped>
    <line sku="PO-410" qty="7" price="24.00" amount="168.00"/>
    <total>168.00</total>
  </order>
  <order id="1039" status="open">
    <placed>2025-03-04</placed>
    <line sku="CO-215" qty="1" price="12.40" amount="12.40"/>
    <total>12.40</total>
  </order>
  <order id="1040" status="shipped">
    <placed>2025-03-04</placed><shipped>2025-03-05</shipped>
    <line sku="CO-201" qty="1" price="9.90" amount="9.90"/>
    <line sku="MU-322" qty="2" price="11.80" amount="23.60"/>
    <line sku="PO-410" qty="1" price="24.00" amount="24.00"/>
    <total>57.50</total>
  </order>
  <order id="1041" status="open">
    <placed>2025-03-05</placed>
    <line sku="CO-201" qty="1" price="9.90" amount="9.90"/>
    <line sku="MU-301" qty="1" price="7.25" amount="7.25"/>
    <total>17.15</total>
  </order>
  <order id="1042" status="shipped">
    <placed>2025-03-05</placed><shipped>2025-03-07</shipped>
    <line sku="MU-301" qty="2" price="7.25" amount="14.50"/>
    <line sku="CO-201" qty="1" price="9.90" amount="9.90"/>
    <line sku="PO-415" qty="2" price="32.50" amount="65.00"/>
    <total>89.40</total>
  </order>
  <order id="1043" status="shipped">
    <placed>2025-03-05</placed><shipped>2025-03-09</shipped>
    <line sku="MU-301" qty="1" price="7.25" amount="7.25"/>
    <line sku="CO-230" qty="3" price="15.00" amount="45.00"/>
    <total>52.25</total>
  </order>
  <order id="1044" status="open">
    <placed>2025-03-05</placed>
    <line sku="CO-230" qty="2" price="15.00" amount="30.00"/>
    <total>30.00</total>
  </order>
  <order id="1045" status="shipped">
    <placed>2025-03-05</placed><shipped>2025-03-07</shipped>
    <line sku="CO-230" qty="2" price="15.00" amount="30.00"/>
    <total>30.00</total>
  </order>
  <order id="1046" status="shipped">
    <placed>2025-03-05</placed><shipped>2025-03-09</shipped>
    <line sku="MU-322" qty="1" price="11.80" amount="11.80"/>
    <total>11.80</total>
  </order>
  <order id="1047" status="shipped">
    <placed>2025-03-05</placed><shipped>2025-03-07</shipped>
    <line sku="CO-230" qty="1" price="15.00" amount="15.00"/>
    <line sku="MU-301" qty="1" price="7.25" amount="7.25"/>
    <line sku="TE-101" qty="1" price="4.50" amount="4.50"/>
    <total>26.75</total>
  </order>
  <order id="1048" status="shipped">
    <placed>2025-03-05</placed><shipped>2025-03-07</shipped>
    <line sku="MU-322" qty="2" price="11.80" amount="23.60"/>
    <line sku="CO-230" qty="1" price="15.00" amount="15.00"/>
    <total>38.60</total>
  </order>
  <order id="1049" status="shipped">
    <placed>2025-03-05</placed><shipped>2025-03-07</shipped>
    <line sku="CO-201" qty="5" price="9.90" amount="49.50"/>
    <line sku="MU-301" qty="1" price="7.25" amount="7.25"/>
    <total>56.75</total>
  </order>
  <order id="1050" status="open">
    <placed>2025-03-05</placed>
    <line sku="CO-215" qty="2" price="12.40" amount="24.80"/>
    <total>24.80</total>
  </order>
  <order id="1051" status="open">
    <placed>2025-03-05</placed>
    <line sku="CO-230" qty="3" price="15.00" amount="45.00"/>
    <total>45.00</total>
  </order>
  <order id="1052" status="shipped">
    <placed>2025-03-05</placed><shipped>2025-03-06</shipped>
    <line sku="GR-620" qty="3" price="45.00" amount="135.00"/>
    <line sku="FI-501" qty="1" price="2.95" amount="2.95"/>
    <line sku="PO-410" qty="1" price="24.00" amount="24.00"/>
    <total>161.95</total>
  </order>
  <order id="1053" status="shipped">
    <placed>2025-03-05</placed><shipped>2025-03-09</shipped>
    <line sku="GR-620" qty="2" price="45.00" amount="90.00"/>
    <line sku="PO-410" qty="2" price="24.00" amount="48.00"/>
    <total>138.00</total>
  </order>
  <order id="1054" status="shipped">
    <placed>2025-03-05</placed><shipped>2025-03-07</shipped>
    <line sku="CO-201" qty="3" price="9.90" amount="29.70"/>
    <total>29.70</total>
  </order>
  <order id="1055" status="open">
    <placed>2025-03-05</placed>
    <line sku="TE-101" qty="3" price="4.50" amount="13.50"/>
    <line sku="GR-620" qty="1" price="45.00" amount="45.00"/>
    <total>58.50</total>
  </order>
  <order id="1056" status="open">
    <placed>2025-03-05</placed>
    <line sku="CO-230" qty="1" price="15.00" amount="15.00"/>
    <line sku="CO-201" qty="2" price="9.90" amount="19.80"/>
    <line sku="TE-102" qty="5" price="6.20" amount="31.00"/>
    <total>65.80</total>
  </order>
  <order id="1057" status="open">
    <placed>2025-03-05</placed>
    <line sku="MU-322" qty="2" price="11.80" amount="23.60"/>
    <line sku="TE-101" qty="3" price="4.50" amount="13.50"/>
    <total>37.10</total>
  </order>
  <order id="1058" status="shipped">
    <placed>2025-03-05</placed><shipped>2025-03-07</shipped>
    <line sku="PO-410" qty="2" price="24.00" amount="48.00"/>
    <line sku="MU-322" qty="3" price="11.80" amount="35.40"/>
    <total>83.40</total>
  </order>
  <order id="1059" status="shipped">
    <placed>2025-03-05</placed><shipped>2025-03-08</shipped>
    <line sku="GR-620" qty="4" price="45.00" amount="180.00"/>
    <total>180.00</total>
  </order>
  <order id="1060" status="shipped">
    <placed>2025-03-05</placed><shipped>2025-03-08</shipped>
    <line sku="GR-620" qty="1" price="45.00" amount="45.00"/>
    <line sku="CO-230" qty="2" price="15.00" amount="30.00"/>
    <total>75.00</total>
  </order>
  <order id="1061" status="shipped">
    <placed>2025-03-06</placed><shipped>2025-03-08</shipped>
    <line sku="CO-230" qty="2" price="15.00" amount="30.00"/>
    <line sku="MU-322" qty="1" price="11.80" amount="11.80"/>
    <line sku="TE-101" qty="3" price="4.50" amount="13.50"/>
    <total>55.30</total>
  </order>
  <order id="1062" status="shipped">
    <placed>2025-03-06</placed><shipped>2025-03-08</shipped>
    <line sku="TE-102" qty="5" price="6.20" amount="31.00"/>
    <total>31.00</total>
  </order>
  <order id="1063" status="shipped">
    <placed>2025-03-06</placed><shipped>2025-03-06</shipped>
    <line sku="MU-322" qty="3" price="11.80" amount="35.40"/>
    <total>35.40</total>
  </order>
  <order id="1064" status="open">
    <placed>2025-03-06</placed>
    <line sku="FI-501" qty="2" price="2.95" amount="5.90"/>
    <total>5.90</total>
  </order>
  <order id="1065" status="shipped">
    <placed>2025-03-06</placed><shipped>2025-03-09</shipped>
    <line sku="GR-620" qty="3" price="45.00" amount="135.00"/>
    <total>135.00</total>
  </order>
  <order id="1066" status="open">
    <placed>2025-03-06</placed>
    <line sku="CO-230" qty="1" price="15.00" amount="15.00"/>
    <line sku="MU-322" qty="1" price="11.80" amount="11.80"/>
    <line sku="TE-140" qty="2" price="8.75" amount="17.50"/>
    <total>44.30</total>
  </order>
  <order id="1067" status="shipped">
    <placed>2025-03-06</placed><shipped>2025-03-10</shipped>
    <line sku="CO-201" qty="2" price="9.90" amount="19.80"/>
    <line sku="TE-101" qty="3" price="4.50" amount="13.50"/>
    <total>33.30</total>
  </order>
  <order id="1068" status="open">
    <placed>2025-03-06</placed>
    <line sku="CO-215" qty="2" price="12.40" amount="24.80"/>
    <line sku="MU-301" qty="2" price="7.25" amount="14.50"/>
    <total>39.30</total>
  </order>
  <order id="1069" status="shipped">
    <placed>2025-03-06</placed><shipped>2025-03-10</shipped>
    <line sku="CO-201" qty="2" price="9.90" amount="19.80"/>
    <line sku="CO-230" qty="1" price="15.00" amount="15.00"/>
    <total>34.80</total>
  </order>
  <order id="1070" status="open">
    <placed>2025-03-06</placed>
    <line sku="PO-415" qty="1" price="32.50" amount="32.50"/>
    <line sku="TE-101" qty="2" price="4.50" amount="9.00"/>
    <line sku="FI-501" qty="1" price="2.95" amount="2.95"/>
    <total>44.45</total>
  </order>
  <order id="1071" status="shipped">
    <placed>2025-03-06</placed><shipped>2025-03-09</shipped>
    <line sku="FI-501" qty="4" price="2.95" amount="11.80"/>
    <total>11.80</total>
  </order>
  <order id="1072" status="shipped">
    <placed>2025-03-06</placed><shipped>2025-03-08</shipped>
    <line sku="CO-230" qty="3" price="15.00" amount="45.00"/>
    <total>45.00</total>
  </order>
  <order id="1073" status="open">
    <placed>2025-03-06</placed>
    <line sku="CO-215" qty="4" price="12.40" amount="49.60"/>
    <total>49.60</total>
  </order>
  <order id="1074" status="shipped">
    <placed>2025-03-06</placed><shipped>2025-03-09</shipped>
    <line sku="MU-322" qty="4" price="11.80" amount="47.20"/>
    <total>47.20</total>
  </order>
  <order id="1075" status="shipped">
    <placed>2025-03-06</placed><shipped>2025-03-09</shipped>
    <line sku="PO-415" qty="1" price="32.50" amount="32.50"/>
    <total>32.50</total>
  </order>
  <order id="1076" status="open">
    <placed>2025-03-06</placed>
    <line sku="MU-322" qty="2" price="11.80" amount="23.60"/>
    <total>23.60</total>
  </order>
  <order id="1077" status="shipped">
    <placed>2025-03-06</placed><shipped>2025-03-07</shipped>
    <line sku="TE-102" qty="2" price="6.20" amount="12.40"/>
    <total>12.40</total>
  </order>
  <order id="1078" status="open">
    <placed>2025-03-06</placed>
    <line sku="MU-322" qty="1" price="11.80" amount="11.80"/>
    <line sku="MU-301" qty="5" price="7.25" amount="36.25"/>
    <line sku="FI-501" qty="3" price="2.95" amount="8.85"/>
    <total>56.90</total>
  </order>
  <order id="1079" status="open">
    <placed>2025-03-06</placed>
    <line sku="TE-102" qty="3" price="6.20" amount="18.60"/>
    <line sku="GR-620" qty="1" price="45.00" amount="45.00"/>
    <total>63.60</total>
  </order>
  <order id="1080" status="shipped">
    <placed>2025-03-06</placed><shipped>2025-03-07</shipped>
    <line sku="TE-101" qty="1" price="4.50" amount="4.50"/>
    <line sku="FI-501" qty="1" price="2.95" amount="2.95"/>
    <line sku="CO-230" qty="1" price="15.00" amount="15.00"/>
    <total>22.45</total>
  </order>
  <order id="1081" status="open">
    <placed>2025-03-07</placed>
    <line sku="PO-410" qty="3" price="24.00" amount="72.00"/>
    <line sku="TE-102" qty="1" price="6.20" amount="6.20"/>
    <total>78.20</total>
  </order>
  <order id="1082" status="open">
    <placed>2025-03-07</placed>
    <line sku="MU-322" qty="2" price="11.80" amount="23.60"/>
    <line sku="MU-301" qty="1" price="7.25" amount="7.25"/>
    <line sku="PO-410" qty="2" price="24.00" amount="48.00"/>
    <total>78.85</total>
  </order>
  <order id="1083" status="open">
    <placed>2025-03-07</placed>
    <line sku="PO-410" qty="2" price="24.00" amount="48.00"/>
    <line sku="CO-230" qty="1" price="15.00" amount="15.00"/>
    <total>63.00</total>
  </order>
  <order id="1084" status="shipped">
    <placed>2025-03-07</placed><shipped>2025-03-07</shipped>
    <line sku="CO-201" qty="2" price="9.90" amount="19.80"/>
    <total>19.80</total>
  </order>
  <order id="1085" status="open">
    <placed>2025-03-07</placed>
    <line sku="MU-301" qty="2" price="7.25" amount="14.50"/>
    <line sku="CO-201" qty="2" price="9.90" amount="19.80"/>
    <total>34.30</total>
  </order>
  <order id="1086" status="shipped">
    <placed>2025-03-07</placed><shipped>2025-03-09</shipped>
    <line sku="CO-215" qty="3" price="12.40" amount="37.20"/>
    <total>37.20</total>
  </order>
  <order id="1087" status="open">
    <placed>2025-03-07</placed>
    <line sku="TE-140" qty="9" price="8.75" amount="78.75"/>
    <total>78.75</total>
  </order>
  <order id="1088" status="open">
    <placed>2025-03-07</placed>
    <line sku="TE-101" qty="1" price="4.50" amount="4.50"/>
    <total>4.50</total>
  </order>
  <order id="1089" status="shipped">
    <placed>2025-03-07</placed><shipped>2025-03-07</shipped>
    <line sku="TE-102" qty="1" price="6.20" amount="6.20"/>
    <line sku="GR-620" qty="1" price="45.00" amount="45.00"/>
    <total>51.20</total>
  </order>
  <order id="1090" status="shipped">
    <placed>2025-03-07</placed><shipped>2025-03-07</shipped>
    <line sku="CO-230" qty="1" price="15.00" amount="15.00"/>
    <line sku="FI-501" qty="1" price="2.95" amount="2.95"/>
    <total>17.95</total>
  </order>
  <order id="1091" status="shipped">
    <placed>2025-03-07</placed><shipped>2025-03-10</shipped>
    <line sku="TE-140" qty="1" price="8.75" amount="8.75"/>
    <line sku="GR-620" qty="1" price="45.00" amount="45.00"/>
    <total>53.75</total>
  </order>
  <order id="1092" status="open">
    <placed>2025-03-07</placed>
    <line sku="PO-415" qty="4" price="32.50" amount="130.00"/>
    <total>130.00</total>
  </order>
  <order id="1093" status="shipped">
    <placed>2025-03-07</placed><shipped>2025-03-10</shipped>
    <line sku="TE-140" qty="1" price="8.75" amount="8.75"/>
    <total>8.75</total>
  </order>
  <order id="1094" status="open">
    <placed>2025-03-07</placed>
    <line sku="CO-201" qty="1" price="9.90" amount="9.90"/>
    <line sku="TE-102" qty="1" price="6.20" amount="6.20"/>
    <total>16.10</total>
  </order>
  <order id="1095" status="shipped">
    <placed>2025-03-07</placed><shipped>2025-03-10</shipped>
    <line sku="GR-620" qty="3" price="45.00" amount="135.00"/>
    <total>135.00</total>
  </order>
  <order id="1096" status="open">
    <placed>2025-03-07</placed>
    <line sku="CO-201" qty="5" price="9.90" amount="49.50"/>
    <total>49.50</total>
  </order>
  <order id="1097" status="open">
    <placed>2025-03-07</placed>
    <line sku="TE-102" qty="2" price="6.20" amount="12.40"/>
    <line sku="MU-322" qty="1" price="11.80" amount="11.80"/>
    <line sku="FI-501" qty="1" price="2.95" amount="2.95"/>
    <total>27.15</total>
  </order>
  <order id="1098" status="open">
    <placed>2025-03-07</placed>
    <line sku="TE-101" qty="1" price="4.50" amount="4.50"/>
    <total>4.50</total>
  </order>
  <order id="1099" status="shipped">
    <placed>2025-03-07</placed><shipped>2025-03-10</shipped>
    <line sku="PO-415" qty="2" price="32.50" amount="65.00"/>
    <line sku="MU-301" qty="2" price="7.25" amount="14.50"/>
    <total>79.50</total>
  </order>
  <order id="1100" status="shipped">
    <placed>2025-03-07</placed><shipped>2025-03-09</shipped>
    <line sku="TE-140" qty="1" price="8.75" amount="8.75"/>
    <total>8.75</total>
  </order>
</orders>
