<orders>
  <order id="1201" status="shipped">
    <placed>2025-03-17</placed><shipped>2025-03-21</shipped>
    <line sku="MU-322" qty="1" price="11.80" amount="11.80"/>
    <line sku="CO-215" qty="1" price="12.40" amount="12.40"/>
    <total>24.20</total>
  </order>
  <order id="1202" status="shipped">
    <placed>2025-03-17</placed><shipped>2025-03-21</shipped>
    <line sku="TE-102" qty="8" price="6.20" amount="49.60"/>
    <total>49.60</total>
  </order>
  <order id="1203" status="open">
    <placed>2025-03-17</placed>
    <line sku="GR-620" qty="1" price="45.00" amount="45.00"/>
    <total>45.00</total>
  </order>
  <order id="1204" status="shipped">
    <placed>2025-03-17</placed><shipped>2025-03-18</shipped>
    <line sku="CO-201" qty="4" price="9.90" amount="39.60"/>
    <line sku="FI-501" qty="7" price="2.95" amount="20.65"/>
    <total>70.25</total>
  </order>
  <order id="1205" status="open">
    <placed>2025-03-17</placed>
    <line sku="FI-501" qty="1" price="2.95" amount="2.95"/>
    <total>2.95</total>
  </order>
  <order id="1206" status="open">
    <placed>2025-03-17</placed>
    <line sku="CO-201" qty="2" price="9.90" amount="19.80"/>
    <line sku="TE-102" qty="1" price="6.20" amount="6.20"/>
    <total>26.00</total>
  </order>
  <order id="1207" status="shipped">
    <placed>2025-03-17</placed><shipped>2025-03-20</shipped>
    <line sku="GR-620" qty="three" price="45.00" amount="135.00"/>
    <line sku="CO-230" qty="1" price="15.00" amount="15.00"/>
    <total>150.00</total>
  </order>
  <order id="1208" status="shipped">
    <placed>2025-03-17</placed><shipped>2025-03-17</shipped>
    <line sku="CO-215" qty="1" price="12.40" amount="12.40"/>
    <line sku="CO-230" qty="2" price="15.00" amount="30.00"/>
    <line sku="TE-101" qty="3" price="4.50" amount="13.50"/>
    <total>55.90</total>
  </order>
</orders>
