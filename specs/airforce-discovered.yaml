# The rule of airforce.yaml, found without being told.
source: ../examples/airforce.xml
for:
  $g: /AirForce/garrison
  $o: /AirForce/order
where:
  - $o//Location = $g//Location
return:
  aircraft: $g//Aircraft
  item: $o//Item
mine:
  xar: {min_support: 50%, min_confidence: 0.9}
