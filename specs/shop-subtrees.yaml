# What do the orders have in common? The miner subtrees needs no fields.
source: ../examples/shop.xml
for:
  $order: /shop/order
mine:
  subtrees: {min_count: 3}
