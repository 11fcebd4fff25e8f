# Which sets of products bring in the most? Quantities are in the orders, and prices in the catalog.
source: ../examples/shop.xml
for:
  $order: /shop/order[@status != "cancelled"]
  $line: $order/line
  $product: /shop/catalog/product
where:
  - $line/@sku = $product/@sku
return:
  product: {value: $product/name, utility: $line/@qty * $product/price}
mine:
  tku: {k: 4}
