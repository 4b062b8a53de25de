pronouns: [io, tu, lui|lei, noi, voi, loro]
names: {he: [Marco, Paolo, Luca], she: [Anna, Maria, Sofia]}
groups: {professors: i professori, doctors: i medici, neighbours: i vicini}
links: {and: e, but: ma, because: perché, that: che, although: anche se}
adverbs: {past: ieri, present: oggi, future: domani}
rain: piove
# the present, the participle's stem, the future's stem
verbs:
  read: leggo leggi legge leggiamo leggete leggono lett legger
  write: scrivo scrivi scrive scriviamo scrivete scrivono scritt scriver
  buy: compro compri compra compriamo comprate comprano comprat comprer
  sell: vendo vendi vende vendiamo vendete vendono vendut vender
  open: apro apri apre apriamo aprite aprono apert aprir
  close: chiudo chiudi chiude chiudiamo chiudete chiudono chius chiuder
  prepare: preparo prepari prepara prepariamo preparate preparano preparat preparer
  arrive: arrivo arrivi arriva arriviamo arrivate arrivano arrivat arriver
  return: torno torni torna torniamo tornate tornano tornat torner
  know: so sai sa sappiamo sapete sanno saput sapr
  say: dico dici dice diciamo dite dicono dett dir
objects:
  book: il libro
  letter: la lettera
  report: la relazione
  newspaper: il giornale
  house: la casa
  car: la macchina
  door: la porta
  window: la finestra
  dinner: la cena
  lesson: la lezione
places: {late: tardi, early: presto, home: a casa}
# masculine and feminine singular, then plural
adjectives:
  tired: stanco stanca stanchi stanche
  ready: pronto pronta pronti pronte
  ill: malato malata malati malate
  busy: occupato occupata occupati occupate
  happy: felice felice felici felici
  sad: triste triste tristi tristi
nouns: {teacher: un maestro|una maestra, cook: un cuoco|una cuoca, student: uno studente|una studentessa}
