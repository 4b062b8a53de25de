pronouns: [minä, sinä, hän, me, te, he]
names: {he: [Marco, Paolo, Luca], she: [Anna, Maria, Sofia]}
groups: {professors: professorit, doctors: lääkärit, neighbours: naapurit}
links: {and: ja, but: mutta, because: koska, that: että, although: vaikka}
adverbs: {past: eilen, present: tänään, future: huomenna}
rain: sataa
# present and past, each as its stem, 3sg and 3pl; then the participle's singular and plural
verbs:
  read: lue lukee lukevat lui luki lukivat lukenut lukeneet
  write: kirjoita kirjoittaa kirjoittavat kirjoiti kirjoitti kirjoittivat kirjoittanut kirjoittaneet
  buy: osta ostaa ostavat osti osti ostivat ostanut ostaneet
  sell: myy myy myyvät myi myi myivät myynyt myyneet
  open: avaa avaa avaavat avasi avasi avasivat avannut avanneet
  close: sulje sulkee sulkevat sulji sulki sulkivat sulkenut sulkeneet
  prepare: valmistele valmistelee valmistelevat valmisteli valmisteli valmistelivat valmistellut valmistelleet
  arrive: saavu saapuu saapuvat saavui saapui saapuivat saapunut saapuneet
  return: palaa palaa palaavat palasi palasi palasivat palannut palanneet
  know: tiedä tietää tietävät tiesi tiesi tiesivät tiennyt tienneet
  say: sano sanoo sanovat sanoi sanoi sanoivat sanonut sanoneet
  be: ole on ovat oli oli olivat ollut olleet
# the whole object, and the partitive that negation takes
objects:
  book: kirjan kirjaa
  letter: kirjeen kirjettä
  report: raportin raporttia
  newspaper: lehden lehteä
  house: talon taloa
  car: auton autoa
  door: oven ovea
  window: ikkunan ikkunaa
  dinner: illallisen illallista
  lesson: oppitunnin oppituntia
places: {late: myöhään, early: aikaisin, home: kotiin}
adjectives:
  tired: väsynyt väsynyt väsyneitä väsyneitä
  ready: valmis valmis valmiita valmiita
  ill: sairas sairas sairaita sairaita
  busy: kiireinen kiireinen kiireisiä kiireisiä
  happy: iloinen iloinen iloisia iloisia
  sad: surullinen surullinen surullisia surullisia
nouns: {teacher: opettaja, cook: kokki, student: opiskelija}
