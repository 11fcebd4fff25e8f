<?xml version="1.0" encoding="UTF-8"?>
<!-- Made-up data: vegetable beds, the litres of water that each got, and how the harvest went. -->
<garden>
  <bed id="1" light="shade" soil="sand"><water>80</water><care>compost</care><care>netting</care><harvest>fair</harvest></bed>
  <bed id="2" light="shade" soil="clay"><water>80</water><harvest>fair</harvest></bed>
  <bed id="3" light="partial" soil="sand"><water>220</water><harvest>fair</harvest></bed>
  <bed id="4" light="shade" soil="sand"><water>260</water><care>mulch</care><harvest>poor</harvest></bed>
  <bed id="5" light="shade" soil="sand"><water>150</water><harvest>fair</harvest></bed>
  <bed id="6" light="sun" soil="loam"><water>220</water><harvest>good</harvest></bed>
  <bed id="7" light="shade" soil="loam"><water>220</water><care>compost</care><care>netting</care><harvest>poor</harvest></bed>
  <bed id="8" light="shade" soil="sand"><water>260</water><care>compost</care><care>mulch</care><harvest>poor</harvest></bed>
  <bed id="9" light="shade" soil="loam"><water>400</water><care>mulch</care><harvest>poor</harvest></bed>
  <bed id="10" light="sun" soil="loam"><water>50</water><care>netting</care><harvest>poor</harvest></bed>
  <bed id="11" light="sun" soil="loam"><water>150</water><care>compost</care><harvest>good</harvest></bed>
  <bed id="12" light="sun" soil="loam"><water>320</water><care>mulch</care><harvest>good</harvest></bed>
  <bed id="13" light="shade" soil="sand"><water>220</water><harvest>poor</harvest></bed>
  <bed id="14" light="shade" soil="clay"><water>400</water><care>compost</care><care>netting</care><harvest>poor</harvest></bed>
  <bed id="15" light="sun" soil="loam"><water>120</water><care>mulch</care><care>netting</care><harvest>good</harvest></bed>
  <bed id="16" light="partial" soil="clay"><water>400</water><care>mulch</care><harvest>fair</harvest></bed>
  <bed id="17" light="partial"><water>260</water><care>mulch</care><care>netting</care><harvest>fair</harvest></bed>
  <bed id="18" light="partial" soil="clay"><water>50</water><care>compost</care><care>mulch</care><harvest>good</harvest></bed>
  <bed id="19" light="sun" soil="sand"><water>150</water><harvest>good</harvest></bed>
  <bed id="20" light="partial" soil="clay"><water>220</water><care>mulch</care><harvest>fair</harvest></bed>
  <bed id="21" light="shade" soil="sand"><water>80</water><care>netting</care><harvest>fair</harvest></bed>
  <bed id="22" light="sun" soil="loam"><water>50</water><care>compost</care><harvest>poor</harvest></bed>
  <bed id="23" light="partial" soil="clay"><water>320</water><care>mulch</care><care>netting</care><harvest>fair</harvest></bed>
  <bed id="24" light="partial" soil="sand"><water>150</water><care>compost</care><harvest>fair</harvest></bed>
  <bed id="25" light="shade" soil="sand"><water>320</water><care>compost</care><care>mulch</care><harvest>poor</harvest></bed>
  <bed id="26" light="sun" soil="clay"><water>260</water><harvest>good</harvest></bed>
  <bed id="27" light="partial" soil="clay"><water>260</water><care>compost</care><harvest>fair</harvest></bed>
  <bed id="28" light="sun" soil="clay"><water>400</water><harvest>good</harvest></bed>
  <bed id="29" light="partial" soil="loam"><water>80</water><harvest>good</harvest></bed>
  <bed id="30" light="shade" soil="clay"><water>120</water><care>mulch</care><care>netting</care><harvest>fair</harvest></bed>
  <bed id="31" light="sun" soil="clay"><water>400</water><care>compost</care><care>mulch</care><harvest>good</harvest></bed>
  <bed id="32" light="shade" soil="clay"><water>220</water><care>netting</care><harvest>poor</harvest></bed>
  <bed id="33" light="shade"><water>150</water><harvest>fair</harvest></bed>
  <bed id="34" light="partial" soil="loam"><water>400</water><harvest>good</harvest></bed>
  <bed id="35" light="shade" soil="loam"><water>400</water><harvest>poor</harvest></bed>
  <bed id="36" light="sun" soil="loam"><water>150</water><care>mulch</care><harvest>good</harvest></bed>
  <bed id="37" light="shade" soil="clay"><water>220</water><care>mulch</care><harvest>poor</harvest></bed>
  <bed id="38" light="sun" soil="clay"><water>150</water><care>compost</care><harvest>good</harvest></bed>
  <bed id="39" light="shade" soil="loam"><water>50</water><care>netting</care><harvest>fair</harvest></bed>
  <bed id="40" light="shade" soil="sand"><water>320</water><care>mulch</care><care>netting</care><harvest>poor</harvest></bed>
  <bed id="41" light="partial"><water>80</water><care>mulch</care><harvest>fair</harvest></bed>
  <bed id="42" light="sun" soil="clay"><water>260</water><care>netting</care><harvest>fair</harvest></bed>
  <bed id="43" light="partial" soil="sand"><water>260</water><care>netting</care><harvest>fair</harvest></bed>
  <bed id="44" light="shade" soil="sand"><water>220</water><care>compost</care><harvest>poor</harvest></bed>
  <bed id="45" light="partial" soil="clay"><water>220</water><care>mulch</care><care>netting</care><harvest>fair</harvest></bed>
  <bed id="46" light="shade" soil="loam"><water>120</water><care>netting</care><harvest>fair</harvest></bed>
  <bed id="47" light="shade" soil="clay"><water>400</water><care>compost</care><care>netting</care><harvest>poor</harvest></bed>
  <bed id="48" light="partial" soil="clay"><water>50</water><harvest>fair</harvest></bed>
  <bed id="49" light="shade" soil="clay"><water>220</water><harvest>poor</harvest></bed>
  <bed id="50" light="partial" soil="loam"><water>150</water><care>mulch</care><care>netting</care><harvest>good</harvest></bed>
  <bed id="51" light="shade" soil="sand"><water>260</water><care>compost</care><care>netting</care><harvest>poor</harvest></bed>
  <bed id="52" light="shade" soil="clay"><water>50</water><care>mulch</care><care>netting</care><harvest>fair</harvest></bed>
  <bed id="53" light="partial" soil="sand"><water>120</water><harvest>fair</harvest></bed>
  <bed id="54" light="partial" soil="clay"><water>50</water><care>compost</care><harvest>fair</harvest></bed>
  <bed id="55" light="shade" soil="clay"><water>400</water><care>mulch</care><harvest>poor</harvest></bed>
  <bed id="56" light="partial" soil="loam"><water>150</water><care>compost</care><harvest>good</harvest></bed>
  <bed id="57" light="shade" soil="clay"><water>80</water><care>compost</care><care>netting</care><harvest>fair</harvest></bed>
  <bed id="58" light="partial" soil="sand"><water>400</water><harvest>fair</harvest></bed>
  <bed id="59" light="sun" soil="clay"><water>220</water><care>compost</care><harvest>good</harvest></bed>
  <bed id="60" light="shade" soil="sand"><water>120</water><care>mulch</care><harvest>fair</harvest></bed>
</garden>
