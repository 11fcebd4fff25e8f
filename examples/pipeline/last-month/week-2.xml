<?xml version="1.0" encoding="UTF-8"?>
<shipments>
  <shipment id="S21" to="DE"><goods kg="8">frozen</goods><carrier>courier</carrier><handling>cooled</handling></shipment>
  <shipment id="S22" to="FR"><goods kg="2">glass</goods><carrier>courier</carrier><handling>fragile</handling></shipment>
  <shipment id="S23" to="FR"><goods kg="12">books</goods><carrier>post</carrier></shipment>
  <shipment id="S24" to="DE"><goods kg="1">glass</goods><carrier>post</carrier><handling>fragile</handling></shipment>
  <shipment id="S25" to="NO"><goods kg="60">glass</goods><carrier>freight</carrier><handling>fragile</handling><customs form="CN23"/></shipment>
  <shipment id="S26" to="DE"><goods kg="60">books</goods><carrier>freight</carrier></shipment>
  <shipment id="S27" to="DE"><goods kg="4">frozen</goods><carrier>courier</carrier><handling>cooled</handling></shipment>
  <shipment id="S28" to="DE"><goods kg="1">glass</goods><carrier>courier</carrier><handling>fragile</handling></shipment>
  <shipment id="S29" to="FR"><goods kg="1">books</goods><carrier>courier</carrier></shipment>
  <shipment id="S30" to="FR"><goods kg="4">frozen</goods><carrier>courier</carrier><handling>cooled</handling></shipment>
  <shipment id="S31" to="CH"><goods kg="60">frozen</goods><carrier>freight</carrier><handling>cooled</handling><customs form="CN23"/></shipment>
  <shipment id="S32" to="DE"><goods kg="35">books</goods><carrier>freight</carrier></shipment>
  <shipment id="S33" to="DE"><goods kg="12">glass</goods><carrier>courier</carrier><handling>fragile</handling></shipment>
  <shipment id="S34" to="FR"><goods kg="2">glass</goods><carrier>courier</carrier><handling>fragile</handling></shipment>
  <shipment id="S35" to="FR"><goods kg="2">books</goods><carrier>post</carrier></shipment>
  <shipment id="S36" to="CH"><goods kg="1">glass</goods><carrier>post</carrier><handling>fragile</handling><customs form="CN23"/></shipment>
  <shipment id="S37" to="FR"><goods kg="60">glass</goods><carrier>freight</carrier><handling>fragile</handling></shipment>
  <shipment id="S38" to="DE"><goods kg="12">glass</goods><carrier>courier</carrier><handling>fragile</handling></shipment>
  <shipment id="S39" to="DE"><goods kg="8">frozen</goods><carrier>post</carrier><handling>cooled</handling></shipment>
  <shipment id="S40" to="DE"><goods kg="1">frozen</goods><carrier>post</carrier><handling>cooled</handling></shipment>
</shipments>
