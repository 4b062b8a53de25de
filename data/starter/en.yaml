# The starter grammar's words. Every language lists the same keys; six forms run 1sg to 3pl.
pronouns: [I, you, he|she, we, you, they]
names: {he: [Marco, Paolo, Luca], she: [Anna, Maria, Sofia]}
groups: {professors: the professors, doctors: the doctors, neighbours: the neighbours}
links: {and: and, but: but, because: because, that: that, although: even though}
adverbs: {past: yesterday, present: today, future: tomorrow}
rain: it is raining
# base, third person, past
verbs:
  read: read reads read
  write: write writes wrote
  buy: buy buys bought
  sell: sell sells sold
  open: open opens opened
  close: close closes closed
  prepare: prepare prepares prepared
  arrive: arrive arrives arrived
  return: return returns returned
  know: know knows knew
  say: say says said
objects:
  book: the book
  letter: the letter
  report: the report
  newspaper: the newspaper
  house: the house
  car: the car
  door: the door
  window: the window
  dinner: dinner
  lesson: the lesson
places: {late: late, early: early, home: home}
adjectives: {tired: tired, ready: ready, ill: ill, busy: busy, happy: happy, sad: sad}
nouns: {teacher: a teacher, cook: a cook, student: a student}
