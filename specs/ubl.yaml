# UBL invoices, one in each file: how payment, units, tax rates and amounts go together.
source: ../examples/ubl  # on your own data: xarframe mine specs/ubl.yaml invoices/
namespaces:
  cac: urn:oasis:names:specification:ubl:schema:xsd:CommonAggregateComponents-2
  cbc: urn:oasis:names:specification:ubl:schema:xsd:CommonBasicComponents-2
for:
  $invoice: /Invoice
return:
  payment: $invoice/cac:PaymentMeans/cbc:PaymentMeansCode
  unit: $invoice/cac:InvoiceLine/cbc:InvoicedQuantity/@unitCode
  tax: $invoice/cac:InvoiceLine/cac:Item/cac:ClassifiedTaxCategory/cbc:Percent/number(.)
  amount: {value: $invoice/cac:LegalMonetaryTotal/cbc:PayableAmount, bins: [100, 1000, 10000]}
mine:
  apriori: {min_support: 10%, max_length: 2}
