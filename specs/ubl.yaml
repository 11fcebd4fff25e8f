# UBL invoices, one in each file: how payment, units, tax rates and amounts go together.
source: ../examples/ubl  # on your own data: xarframe mine specs/ubl.yaml invoices/
namespaces:
  cac: urn:oasis:names:specification:ubl:schema:xsd:CommonAggregateComponents-2
  cbc: urn:oasis:names:specification:ubl:schema:xsd:CommonBasicComponents-2
for:
  $invoice: /Invoice
let:
  $due: $invoice/cac:LegalMonetaryTotal/cbc:PayableAmount
  $currency: ($due/@currencyID, $invoice/cbc:DocumentCurrencyCode)[1]
  $size: >-
    if ($due < 100) then "(-inf,100)" else if ($due < 1000) then "[100,1000)"
    else if ($due < 10000) then "[1000,10000)" else "[10000,inf)"
return:
  payment: $invoice/cac:PaymentMeans/cbc:PaymentMeansCode
  unit: $invoice/cac:InvoiceLine/cbc:InvoicedQuantity/@unitCode
  tax: $invoice/cac:InvoiceLine/cac:Item/cac:ClassifiedTaxCategory/cbc:Percent/number(.)
  amount: if ($due != "") then concat($size, " ", $currency) else ()  # 500 yen are not 500 euros
mine:
  apriori: {min_support: 10%, max_length: 2}
