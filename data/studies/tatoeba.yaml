# Real, short sentences from OPUS, and models that a laptop trains in a quarter of an hour each.
name: tatoeba
corpora:
  it: {download: opus/Tatoeba/v2023-04-12}
  es: {download: opus/Tatoeba/v2023-04-12}
  el: {download: opus/Tatoeba/v2023-04-12}
  fi: {download: opus/Tatoeba/v2023-04-12, segmentation: morfessor}
size: tiny
