<orders>
  <order><item>tea</item><item>cake</item></order>
  <order><item>tea</item><item>cake</item><item>milk</item></order>
  <order><item>tea</item><item>cake</item></order>
  <order><item>tea</item><item>milk</item></order>
  <order><item>coffee</item><item>milk</item></order>
</orders>
