# Classification: what decides a bed's harvest? The data is made up.
source: ../examples/garden.xml
for:
  $bed: /garden/bed
return:
  light: $bed/@light
  soil: $bed/@soil                              # some beds have none
  water: {value: $bed/water, bins: [100, 200]}
  care: $bed/care                               # a bed may have several
  harvest: $bed/harvest
mine:
  id3: {target: harvest, prune: true, folds: 5}
