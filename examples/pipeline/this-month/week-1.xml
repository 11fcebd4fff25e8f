<?xml version="1.0" encoding="UTF-8"?>
<shipments>
  <shipment id="S41" to="DE"><goods kg="35">books</goods><carrier>freight</carrier></shipment>
  <shipment id="S42" to="NO"><goods kg="1">books</goods><carrier>courier</carrier><customs form="CN23"/></shipment>
  <shipment id="S43" to="FR"><goods kg="2">books</goods><carrier>post</carrier></shipment>
  <shipment id="S44" to="DE"><goods kg="4">frozen</goods><carrier>post</carrier><handling>fragile</handling></shipment>
  <shipment id="S45" to="CH"><goods kg="4">books</goods><carrier>post</carrier><customs form="CN23"/></shipment>
  <shipment id="S46" to="DE"><goods kg="2">glass</goods><carrier>courier</carrier><handling>fragile</handling></shipment>
  <shipment id="S47" to="CH"><goods kg="2">books</goods><carrier>courier</carrier></shipment>
</shipments>
