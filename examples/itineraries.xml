<?xml version="1.0" encoding="UTF-8"?>
<!-- Made-up trips to made-up sights. -->
<trips>
  <trip season="summer">
    <day><stop>Old Town</stop><stop>Market Hall</stop></day>
    <day><stop>Cathedral</stop></day>
  </trip>
  <trip season="autumn">
    <day><stop>Market Hall</stop><stop>Old Town</stop></day>
    <day><stop>City Museum</stop></day>
  </trip>
  <trip season="summer">
    <day><stop>Market Hall</stop><stop>Old Town</stop></day>
  </trip>
  <trip season="autumn">
    <day><stop>Vineyards</stop><stop>Castle</stop></day>
    <day><stop>Old Town</stop></day>
  </trip>
  <trip season="summer">
    <day><stop>Aquarium</stop><stop>Beach</stop></day>
    <day><stop>City Museum</stop></day>
  </trip>
  <trip season="autumn">
    <day><stop>City Museum</stop><stop>Cathedral</stop></day>
    <day><stop>Castle</stop></day>
  </trip>
  <trip season="autumn">
    <day><stop>Market Hall</stop><stop>City Museum</stop></day>
    <day><stop>Old Town</stop></day>
  </trip>
  <trip season="summer">
    <day><stop>Lighthouse</stop><stop>Harbour</stop></day>
    <day><stop>Beach</stop><stop>Old Town</stop></day>
  </trip>
  <trip season="autumn">
    <day><stop>City Museum</stop><stop>Market Hall</stop></day>
  </trip>
  <trip season="summer">
    <day><stop>Old Town</stop><stop>Vineyards</stop></day>
    <day><stop>Castle</stop></day>
  </trip>
  <trip season="summer">
    <day><stop>Beach</stop><stop>Lighthouse</stop></day>
    <day><stop>Aquarium</stop></day>
  </trip>
  <trip season="autumn">
    <day><stop>Old Town</stop><stop>Castle</stop></day>
    <day><stop>Vineyards</stop></day>
  </trip>
  <trip season="summer">
    <day><stop>Lighthouse</stop><stop>Harbour</stop></day>
    <day><stop>Beach</stop><stop>Aquarium</stop></day>
    <day><stop>Old Town</stop></day>
  </trip>
  <trip season="autumn">
    <day><stop>Old Town</stop><stop>Cathedral</stop></day>
    <day><stop>Market Hall</stop><stop>Harbour</stop></day>
  </trip>
  <trip season="autumn">
    <day><stop>City Museum</stop><stop>Market Hall</stop></day>
    <day><stop>Old Town</stop><stop>Cathedral</stop></day>
  </trip>
  <trip season="summer">
    <day><stop>Aquarium</stop><stop>Lighthouse</stop></day>
  </trip>
  <trip season="autumn">
    <day><stop>Old Town</stop><stop>Cathedral</stop></day>
    <day><stop>City Museum</stop></day>
  </trip>
  <trip season="summer">
    <day><stop>Harbour</stop><stop>Lighthouse</stop></day>
    <day><stop>Beach</stop></day>
  </trip>
  <trip season="autumn">
    <day><stop>Old Town</stop><stop>City Museum</stop></day>
    <day><stop>Market Hall</stop></day>
  </trip>
  <trip season="summer">
    <day><stop>Old Town</stop><stop>Market Hall</stop></day>
    <day><stop>Cathedral</stop><stop>City Museum</stop></day>
  </trip>
  <trip season="autumn">
    <day><stop>Vineyards</stop><stop>Castle</stop></day>
    <day><stop>Old Town</stop><stop>Beach</stop></day>
  </trip>
  <trip season="autumn">
    <day><stop>City Museum</stop><stop>Cathedral</stop></day>
    <day><stop>Aquarium</stop></day>
  </trip>
  <trip season="summer">
    <day><stop>Harbour</stop><stop>Beach</stop></day>
    <day><stop>City Museum</stop></day>
  </trip>
  <trip season="summer">
    <day><stop>Castle</stop><stop>Vineyards</stop></day>
  </trip>
</trips>
