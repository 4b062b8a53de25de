pronouns: [yo, tú, él|ella, nosotros|nosotras, vosotros|vosotras, ellos|ellas]
names: {he: [Marco, Paolo, Luca], she: [Anna, Maria, Sofia]}
groups: {professors: los profesores, doctors: los médicos, neighbours: los vecinos}
links: {and: "y", but: pero, because: porque, that: que, although: aunque}
adverbs: {past: ayer, present: hoy, future: mañana}
rain: llueve
# the present, the preterite, the future's stem
verbs:
  read: leo lees lee leemos leéis leen leí leíste leyó leímos leísteis leyeron leer
  write: escribo escribes escribe escribimos escribís escriben escribí escribiste escribió escribimos escribisteis escribieron escribir
  buy: compro compras compra compramos compráis compran compré compraste compró compramos comprasteis compraron comprar
  sell: vendo vendes vende vendemos vendéis venden vendí vendiste vendió vendimos vendisteis vendieron vender
  open: abro abres abre abrimos abrís abren abrí abriste abrió abrimos abristeis abrieron abrir
  close: cierro cierras cierra cerramos cerráis cierran cerré cerraste cerró cerramos cerrasteis cerraron cerrar
  prepare: preparo preparas prepara preparamos preparáis preparan preparé preparaste preparó preparamos preparasteis prepararon preparar
  arrive: llego llegas llega llegamos llegáis llegan llegué llegaste llegó llegamos llegasteis llegaron llegar
  return: vuelvo vuelves vuelve volvemos volvéis vuelven volví volviste volvió volvimos volvisteis volvieron volver
  know: sé sabes sabe sabemos sabéis saben supe supiste supo supimos supisteis supieron sabr
  say: digo dices dice decimos decís dicen dije dijiste dijo dijimos dijisteis dijeron dir
objects:
  book: el libro
  letter: la carta
  report: el informe
  newspaper: el periódico
  house: la casa
  car: el coche
  door: la puerta
  window: la ventana
  dinner: la cena
  lesson: la lección
places: {late: tarde, early: temprano, home: a casa}
adjectives:
  tired: cansado cansada cansados cansadas
  ready: listo lista listos listas
  ill: enfermo enferma enfermos enfermas
  busy: ocupado ocupada ocupados ocupadas
  happy: feliz feliz felices felices
  sad: triste triste tristes tristes
nouns: {teacher: maestro|maestra, cook: cocinero|cocinera, student: estudiante}
