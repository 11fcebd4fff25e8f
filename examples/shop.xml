<?xml version="1.0" encoding="UTF-8"?>
<!-- A made-up shop. -->
<shop>
  <catalog>
    <product sku="T1" shelf="drinks"><name>Green tea</name><price>4.50</price></product>
    <product sku="C1" shelf="drinks"><name>Coffee</name><price>7.90</price></product>
    <product sku="M1" shelf="kitchen"><name>Mug</name><price>9.00</price></product>
    <product sku="F1" shelf="kitchen"><name>Filter paper</name><price>2.20</price></product>
    <product sku="K1" shelf="kitchen"><name>Kettle</name><price>39.00</price></product>
    <product sku="B1" shelf="food"><name>Biscuits</name><price>2.75</price></product>
  </catalog>
  <order id="1" channel="web" status="shipped">
    <tags>gift, express</tags>
    <line sku="T1" qty="2"/>
    <line sku="M1" qty="1"/>
    <total>18.00</total>
  </order>
  <order id="2" channel="web" status="shipped">
    <line sku="C1" qty="1"/>
    <line sku="F1" qty="2"/>
    <total>12.30</total>
  </order>
  <order id="3" channel="store" status="shipped">
    <line sku="C1" qty="2"/>
    <line sku="F1" qty="1"/>
    <line sku="B1" qty="1"/>
    <total>20.75</total>
  </order>
  <order id="4" channel="web" status="cancelled">
    <tags>express</tags>
    <line sku="K1" qty="1"/>
    <total>39.00</total>
  </order>
  <order id="5" channel="web" status="shipped">
    <tags>Gift</tags>
    <line sku="T1" qty="1"/>
    <line sku="M1" qty="2"/>
    <line sku="K1" qty="1"/>
    <total>61.50</total>
  </order>
  <order id="6" channel="store" status="shipped">
    <line sku="B1" qty="3"/>
    <total>8.25</total>
  </order>
  <order id="7" channel="store" status="open">
    <line sku="C1" qty="1"/>
    <line sku="F1" qty="1"/>
    <total>10.10</total>
  </order>
  <order id="8" channel="web" status="shipped">
    <tags>gift</tags>
    <line sku="M1" qty="1"/>
    <line sku="B1" qty="2"/>
    <total>14.50</total>
  </order>
  <order id="9" channel="web" status="open">
    <tags>express</tags>
    <line sku="C1" qty="3"/>
    <line sku="F1" qty="2"/>
    <line sku="K1" qty="1"/>
    <total>67.10</total>
  </order>
  <order id="10" channel="store" status="shipped">
    <line sku="T1" qty="1"/>
    <line sku="B1" qty="1"/>
    <total>7.25</total>
  </order>
  <order id="11" channel="web" status="shipped">
    <tags>gift</tags>
    <line sku="T1" qty="3"/>
    <line sku="M1" qty="1"/>
    <line sku="B1" qty="1"/>
    <total>25.25</total>
  </order>
  <order id="12" channel="store" status="open">
    <total>0.00</total>
  </order>
</shop>
