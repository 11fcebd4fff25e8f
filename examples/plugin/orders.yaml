source: orders.xml
for: {$order: /orders/order}
return: {item: $order/item}
mine:
  mutual: {min_share: 60%}
