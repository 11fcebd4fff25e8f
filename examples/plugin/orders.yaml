source: orders.xml
for: {$order: /orders/order}
return: {item: $order/item}
mine:
  mutual: {min_confidence: 60%}
