<?xml version="1.0" encoding="UTF-8"?>
<shipments>
  <shipment id="S1" to="DE"><goods kg="4">frozen</goods><carrier>courier</carrier><handling>cooled</handling></shipment>
  <shipment id="S2" to="DE"><goods kg="2">glass</goods><carrier>post</carrier><handling>fragile</handling></shipment>
  <shipment id="S3" to="NO"><goods kg="8">frozen</goods><carrier>courier</carrier><handling>cooled</handling><customs form="CN23"/></shipment>
  <shipment id="S4" to="NO"><goods kg="2">frozen</goods><carrier>courier</carrier><handling>cooled</handling><customs form="CN23"/></shipment>
  <shipment id="S5" to="DE"><goods kg="60">glass</goods><carrier>freight</carrier><handling>fragile</handling></shipment>
  <shipment id="S6" to="DE"><goods kg="4">frozen</goods><carrier>post</carrier><handling>cooled</handling></shipment>
  <shipment id="S7" to="FR"><goods kg="60">books</goods><carrier>freight</carrier></shipment>
  <shipment id="S8" to="DE"><goods kg="2">glass</goods><carrier>courier</carrier><handling>fragile</handling></shipment>
  <shipment id="S9" to="FR"><goods kg="35">glass</goods><carrier>freight</carrier><handling>fragile</handling></shipment>
  <shipment id="S10" to="NO"><goods kg="60">frozen</goods><carrier>freight</carrier><handling>cooled</handling><customs form="CN23"/></shipment>
  <shipment id="S11" to="CH"><goods kg="35">glass</goods><carrier>freight</carrier><handling>fragile</handling><customs form="CN23"/></shipment>
  <shipment id="S12" to="DE"><goods kg="2">books</goods><carrier>post</carrier></shipment>
  <shipment id="S13" to="DE"><goods kg="4">glass</goods><carrier>courier</carrier><handling>fragile</handling></shipment>
  <shipment id="S14" to="NO"><goods kg="4">frozen</goods><carrier>courier</carrier><handling>cooled</handling><customs form="CN23"/></shipment>
  <shipment id="S15" to="CH"><goods kg="2">books</goods><carrier>courier</carrier><customs form="CN23"/></shipment>
  <shipment id="S16" to="CH"><goods kg="4">books</goods><carrier>courier</carrier><customs form="CN23"/></shipment>
  <shipment id="S17" to="FR"><goods kg="2">frozen</goods><carrier>courier</carrier><handling>cooled</handling></shipment>
  <shipment id="S18" to="DE"><goods kg="1">frozen</goods><carrier>courier</carrier><handling>cooled</handling></shipment>
  <shipment id="S19" to="NO"><goods kg="4">books</goods><carrier>courier</carrier><customs form="CN23"/></shipment>
  <shipment id="S20" to="DE"><goods kg="4">books</goods><carrier>post</carrier></shipment>
</shipments>
