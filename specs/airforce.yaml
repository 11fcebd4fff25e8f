# Do garrisons that fly SSA have an order for fuel at their location?
source: ../examples/airforce.xml
patterns:
  ssa_base:
    for: {$g: /AirForce/garrison}
    where: [$g//Location = $x, $g//Aircraft = "SSA"]
  fuel_order:
    for: {$o: /AirForce/order}
    where: [$o//Location = $x, $o//Item = "Fuel"]
rules:
  - ssa_base => fuel_order
mine:
  xar: {}
