# OpenStreetMap: which tags go together on one feature.
source: ../examples/village.osm  # on your own data: xarframe mine specs/osm.yaml map.osm
for:
  $feature: /osm/(node | way | relation)[tag]
return:
  tag: $feature/tag/concat(@k, ":", @v)
mine:
  apriori: {min_support: 1%, max_length: 2}
