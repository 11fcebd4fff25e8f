# One query for every miner: xarframe mine specs/shop.yaml --miner NAME
source: ../examples/shop.xml
for:
  $order: /shop/order
  $line: $order/line
  $product: /shop/catalog/product
let:
  $revenue: $line/@qty * $product/price
where:
  - $line/@sku = $product/@sku
  - $order/@status != "cancelled"
return:
  channel: $order/@channel
  product: {value: $product/name, utility: $revenue}
  total: {value: $order/total, bins: [15, 40]}
  tag: {value: $order/tags, split: ",", fold_case: true}
mine:
  apriori: {min_count: 4, min_confidence: 0.9, max_consequent: 1}
  xar: {min_count: 3, min_confidence: 0.9}
  tku: {k: 5}
  constrainarm: {each: product, top_n: 2}
  id3: {target: channel}
