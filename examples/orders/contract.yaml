# A contract as one might write it. `xarframe learn history` drafts a fuller one.
expect:
  /orders/order:
    - has: '@id @status placed shipped? line+ total'
    - key: '@id'
    - total = sum(line/@amount)
    - if: '@status = "shipped"'
      then: string(shipped) >= string(placed)
    - {assert: total <= 300, tolerate: 2%, message: large orders should be rare}
    - ./@status: . = ("open", "shipped")

  /orders/order/line:
    - '@amount = @qty * @price'
    - {field: '@sku', determines: '@price'}
