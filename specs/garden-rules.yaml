# The tutorial's spec: under which conditions is a bed's harvest all but certain? The data is made up.
source: ../examples/garden.xml
for:
  $bed: /garden/bed
return:
  light: $bed/@light
  water: {value: $bed/water, bins: [150, 300]}
  harvest: $bed/harvest
mine:
  apriori: {min_count: 7, min_confidence: 0.8, consequent_only: harvest}
