pronouns: [εγώ, εσύ, αυτός|αυτή, εμείς, εσείς, αυτοί|αυτές]
names: {he: [ο Μάρκο, ο Πάολο, ο Λούκα], she: [η Άννα, η Μαρία, η Σοφία]}
groups: {professors: οι καθηγητές, doctors: οι γιατροί, neighbours: οι γείτονες}
links: {and: και, but: αλλά, because: επειδή, that: ότι, although: παρότι}
adverbs: {past: χθες, present: σήμερα, future: αύριο}
rain: βρέχει
# the stems of the present, of the past singular, and of the perfective; or the present's six forms
verbs:
  read: διαβάζ διάβασ διαβάσ
  write: γράφ έγραψ γράψ
  buy: αγοράζ αγόρασ αγοράσ
  sell: πουλάω,πουλάς,πουλάει,πουλάμε,πουλάτε,πουλάνε πούλησ πουλήσ
  open: ανοίγ άνοιξ ανοίξ
  close: κλείν έκλεισ κλείσ
  prepare: ετοιμάζ ετοίμασ ετοιμάσ
  arrive: φτάν έφτασ φτάσ
  return: γυρίζ γύρισ γυρίσ
  know: ξέρ
  say: λέω,λες,λέει,λέμε,λέτε,λένε
objects:
  book: το βιβλίο
  letter: το γράμμα
  report: την έκθεση
  newspaper: την εφημερίδα
  house: το σπίτι
  car: το αυτοκίνητο
  door: την πόρτα
  window: το παράθυρο
  dinner: το δείπνο
  lesson: το μάθημα
places: {late: αργά, early: νωρίς, home: στο σπίτι}
adjectives:
  tired: κουρασμένος κουρασμένη κουρασμένοι κουρασμένες
  ready: έτοιμος έτοιμη έτοιμοι έτοιμες
  ill: άρρωστος άρρωστη άρρωστοι άρρωστες
  busy: απασχολημένος απασχολημένη απασχολημένοι απασχολημένες
  happy: χαρούμενος χαρούμενη χαρούμενοι χαρούμενες
  sad: λυπημένος λυπημένη λυπημένοι λυπημένες
nouns: {teacher: δάσκαλος|δασκάλα, cook: μάγειρας|μαγείρισσα, student: φοιτητής|φοιτήτρια}
