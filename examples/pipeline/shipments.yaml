source: last-month
for:
  $shipment: /shipments/shipment
return:
  to: $shipment/@to
  goods: $shipment/goods
  kg: {value: $shipment/goods/@kg, bins: [30]}
  carrier: $shipment/carrier
  handling: $shipment/handling
  customs: $shipment/customs/@form
mine:
  apriori: {min_count: 5, min_confidence: 1, max_length: 2}
