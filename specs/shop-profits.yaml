# Which products, bought together, earn the most? Quantities are in the orders and prices in the catalog.
source: ../examples/shop-profits.xml
for:
  $order: /shop/order
  $line: $order/line
  $product: /shop/catalog/product
let:
  $profit: $line/@qty * ($product/price - $product/cost)
where:
  - $line/@sku = $product/@sku
return:
  product: {value: $product/name, utility: $profit}
mine:
  tku: {k: 5, min_confidence: 0.75}
