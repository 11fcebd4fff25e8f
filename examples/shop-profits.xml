<?xml version="1.0" encoding="UTF-8"?>
<!-- An invented coffee shop. Mugs are sold at a loss. -->
<shop>
  <catalog>
    <product sku="P1"><name>espresso machine</name><price>249.00</price><cost>171.50</cost></product>
    <product sku="P2"><name>grinder</name><price>89.90</price><cost>55.00</cost></product>
    <product sku="P3"><name>beans</name><price>12.40</price><cost>7.10</cost></product>
    <product sku="P4"><name>filters</name><price>3.20</price><cost>1.90</cost></product>
    <product sku="P5"><name>milk jug</name><price>14.50</price><cost>6.25</cost></product>
    <product sku="P6"><name>descaler</name><price>8.95</price><cost>3.40</cost></product>
    <product sku="P7"><name>mug</name><price>4.00</price><cost>4.60</cost></product>
  </catalog>
  <order id="1">
    <line sku="P1" qty="1"/>
    <line sku="P2" qty="1"/>
    <line sku="P3" qty="2"/>
  </order>
  <order id="2">
    <line sku="P3" qty="3"/>
    <line sku="P4" qty="2"/>
  </order>
  <order id="3">
    <line sku="P3" qty="1"/>
    <line sku="P4" qty="1"/>
    <line sku="P7" qty="2"/>
  </order>
  <order id="4">
    <line sku="P1" qty="1"/>
    <line sku="P5" qty="1"/>
    <line sku="P6" qty="2"/>
    <line sku="P7" qty="2"/>
  </order>
  <order id="5">
    <line sku="P2" qty="1"/>
    <line sku="P3" qty="4"/>
    <line sku="P4" qty="1"/>
  </order>
  <order id="6">
    <line sku="P3" qty="2"/>
    <line sku="P4" qty="3"/>
    <line sku="P7" qty="1"/>
  </order>
  <order id="7">
    <line sku="P1" qty="1"/>
    <line sku="P2" qty="1"/>
    <line sku="P3" qty="1"/>
    <line sku="P5" qty="1"/>
  </order>
  <order id="8">
    <line sku="P3" qty="6"/>
    <line sku="P6" qty="1"/>
  </order>
  <order id="9">
    <line sku="P4" qty="2"/>
    <line sku="P7" qty="4"/>
  </order>
  <order id="10">
    <line sku="P1" qty="1"/>
    <line sku="P3" qty="2"/>
    <line sku="P5" qty="1"/>
    <line sku="P6" qty="1"/>
  </order>
  <order id="11">
    <line sku="P2" qty="1"/>
    <line sku="P3" qty="2"/>
    <line sku="P7" qty="1"/>
  </order>
  <order id="12">
    <line sku="P3" qty="1"/>
    <line sku="P4" qty="1"/>
  </order>
</shop>
