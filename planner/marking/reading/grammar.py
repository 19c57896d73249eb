"""The phrases that a written plan may use. The notation is explained in `matching`.

Every word of a plan must be accounted for here. A word is left untagged only if it cannot change the plan, so that
`twice` or `halfway` stops the reading instead of being lost.
"""

AXES = ("x", "y", "z")  # Textbooks call the levels so, in the order of the jugs.
ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth")
NUMBER_WORDS = (
    *("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve"),
    *("thirteen", "fourteen", "fifteen", "sixteen", "seventeen", "eighteen", "nineteen", "twenty"),
)

# NUMBER, NAME, LETTER, ORDINAL and AXIS depend on the puzzle. {OTHERS} is the number of jugs less one. If the puzzle
# has a rule, RULE is true everywhere, KIND and DETAIL are the words of the rule's moves, and ADDED gives their forms.
GRAMMAR = """
# Jugs and amounts
Noun: jug | jar | bucket | bottle | container | vessel | pot | pail | can | cup | glass | tank | pitcher | barrel | j
Nouns: jugs | jars | buckets | bottles | containers | vessels | pots | pails | cans | cups | glasses | tanks
OneUnit: l | ml | lt | ltr | litre | liter | g | gal | gallon | pint | quart | qt | oz | ounce | unit
Unit: OneUnit | litres | liters | ltrs | gallons | pints | quarts | ounces | units
Water: water | liquid | wine | milk | oil
Tap: the? tap=(tap | faucet | fountain | pump | well | source | river | lake | Water (source | supply))
Drain: the? (ground | drain | sink | floor)

Size: size=NUMBER ('-'? Unit)?
Rank: largest=(big | bigger | biggest | large | larger | largest) | smallest=(small | smaller | smallest | little)
    | medium=medium | ordinal=ORDINAL | other=other
Label: name=NAME | letter=LETTER | number=NUMBER
Called: (the? Noun '#'? | '#')? Label | the !NUMBER Label
    | the? (name=NAME | !a letter=LETTER | Rank) (Noun | one)? | the letter=LETTER Noun
Sized: the? size=NUMBER '-'? (OneUnit | Unit Noun | OneUnit one) | the Size Noun? | a Size Noun
    | the? Noun (size=NUMBER '-'? Unit | (of | with capacity | of capacity) Size)
Jug: Called ('(' (capacity ':'?)? size=NUMBER '-'? Unit Noun? ')' | '(' capacity ':'? Size ')')?
    | Sized ('(' Called ')')? | the? Size Noun (letter=LETTER | name=NAME) | it=it
Source: (the (full | filled))? source=Jug
Target: (the (now '-'?)? empty)? target=Jug
# A number that begins a sum is no amount. The `*` of a product is dropped as Markdown, which leaves two numbers.
Operation: ('-' | '+' | '·') '('? !(Jug ':') (NUMBER | Jug) | NUMBER ')'? ('=' | is)
Quantity: (exactly | only | just)? value=NUMBER (Unit (of Water)?)? !Operation

# What a move is said to do
Is: (is | 's') (now | still)? | becomes | gets
Has: now? (has | holds | contains | (will | should) (have | hold | contain) | is left with) now? | Is at?
Condition: full=(completely? (full | filled)) | empty=(completely? (empty | emptied))
Ending: jug=Jug? Is? Condition | jug=Jug (Has | reaches) Quantity (left | remaining)?
    | jug=Jug (full=(fills up?) | empty=empties) | Quantity (remain | remains | (is | are) left) in jug=Jug
Until: (until | till) either? ending=Ending (or (until | till)? ending=Ending)?
Tail: (',' | '(')? Until | completely | fully | entirely | again | once (more | again)
    | '(' amount=Quantity (moved | poured | transferred) ')' | ','? amount (':' | '=')? amount=Quantity

# Moves. A move's own `full`, `empty` or `some` tag says how it ends, as an `until` clause would.
Into: into | in to | to | in | onto | '->' | '>'
Whole: (empty=(all of? | everything) | (the | its) empty=(entire | whole) | the !NUMBER | its)?
    rest=(remaining | rest (of the)? | remainder)? (Water | contents | that)?
Part: (all | the | those | these | exactly)? rest=remaining? amount=(value=NUMBER Unit (of Water)?)
Of: of | in | from | (remaining | left) in | out of
From: Whole Of? | Part Of
# In `pour 3L into B` the 3L may be a jug or an amount. In `pour 3L into 5L` both are jugs.
Sizelike: the? NUMBER OneUnit back? Into
Loose: Sizelike !(NUMBER OneUnit !Noun)
AmountFirst: Loose | the NUMBER !OneUnit Unit back? Into
Open: (',' | ':' | '-' !NUMBER)? ('(' | '[')?
FillVerb: fill | refill | fills | filling | filled | refilled | top=((top | topped) (up | off))
EmptyVerb: empty | empties | emptying | dump | drain | discard | drop | clear | emptied | dumped | drained | discarded
    | (pour | poured | throw | threw | tip | tipped) (out | away)
PourVerb: pour | pours | pouring | transfer | move | decant | tip | poured | transferred | moved | decanted | tipped
Verb: FillVerb | EmptyVerb | PourVerb | KIND

Brim: up | full | to (the (top | brim) | (its | full | its full | max | maximum)? capacity | full)
    | to &(NUMBER Unit) ending=Quantity | with amount=Quantity | with Water | from Tap | (from | using) the Water
Fill: (completely | fully)? FillVerb Open up? (Water (in | into))? Target (Brim | Tail)*
    | FillVerb Open Tap Into Target | (PourVerb Whole from)? Tap Into Target (Brim | Tail)*
    | PourVerb Water? Into Target from Tap Tail*
Away: out | away | (on | down | Into) Drain
Empty: (completely | fully)? EmptyVerb Open out? From Source (Away | Tail)*
    | PourVerb From Source Away Tail* | Source '->' Drain
Pour: PourVerb !AmountFirst Open From Source (back? Into | ',' | '-')? Target (Tail | to full=(fill it up?))*
    | PourVerb (Whole | !Sizelike Part | &Loose the? loose=(value=NUMBER OneUnit))
      back? Into Target (from Source)? Tail*
    | PourVerb amount=(value=NUMBER) from Source Into Target Tail*
    | PourVerb as much Water? as (possible | you can | fits) from Source Into Target Tail*
    | full=FillVerb up? Target up? (from | (with | using) From) Source Tail*
    | (use | used) Source to full=FillVerb up? Target Tail*
    | empty=(empty | emptied | dump | dumped) From Source (into | in to | to | '->') Target Tail*
    | pour '-' (empty=all | some=part) Source Target
Pair: from? Source (to | into | '->' | '>') Target Tail*
Added: ADDED
# Under a rule, `move A to B` or `A -> B` may mean one of the rule's moves. So an ordinary move needs its own verb.
Ordinary: !RULE | !KIND &(fill | empty | pour)

# Levels
Level: level=(Quantity ('/' size=NUMBER Unit?)?)
Plain: level=(value=NUMBER Unit?)
Tuple: ('(' | '[' | '<' | '⟨') Level ((',' | ';' | '|')? Level){OTHERS} (')' | ']' | '>' | '⟩')
Row: Level (Level){OTHERS} !NUMBER | Level (',' Level){OTHERS} !(',' NUMBER) | Level (';' Level){OTHERS} !(';' NUMBER)
    | Level ('|' Level){OTHERS} !('|' NUMBER) | Plain ('/' Plain){OTHERS} !'/'
    | &(NUMBER '-' NUMBER '-') Plain ('-' Plain){OTHERS} !'-'
Holding: jug=Jug (('=' | ':' | Has | with) Quantity ('/' size=NUMBER Unit?)?
    (left | remaining | in it | '(' Condition ')')? | (Is | ':' | '=') Condition !Jug)
    | (there (is | are) now?)? Quantity (is | are)? (remain | remains | remaining | left)? in jug=Jug
AllEmpty: (both | all)? (the? NUMBER? Nouns)? (are | start)? empty | (both | NUMBER)? empty Nouns
State: Tuple | Row | level=Holding | drained=(&(both | all | Nouns | the | NUMBER? empty Nouns) AllEmpty)
StateWord: state | states | levels | status | position | configuration | amounts | contents | volumes
Start: start | starting | initial | initially | begin | beginning
Result: final | end | result | resulting | after | leaving | leaves | giving | gives | to get
Moment: start=(Start StateWord? (with | at | from)?) | result=(StateWord? Result StateWord? is?)
    | goal=((goal | target) StateWord?) | before=(StateWord? before) | noted=((current | new)? StateWord is? | now)
Names: jug=Jug (',' jug=Jug){OTHERS}

# Other things that an answer may say
Steps: move | moves | step | steps | operations | pours | pourings | actions | turns
Count: (total | minimum | min | number)* of? Steps (required | needed | taken)? (':' | '=' | is) value=NUMBER
    | (total (':' | of)? | in | takes | took)? value=NUMBER Steps !Jug (in total | total)?
Subject: it | this | (the | this) (puzzle | problem | goal | target)
NoPlan: (no | none) '.'? &END | (there is)? no (solution | plan) (exists | found | possible | is possible)?
    | (Subject Is)? (impossible | unsolvable | infeasible | unreachable | not (possible | solvable))
    | Subject? cannot be (done | solved | measured | reached)
Heading: recap=(final? answer | summary) | solution | plan | steps | moves | actions | path | sequence
Success: yes | stop | success | done | solved | finished | complete | goal '!'? &END
    | the? (goal | target) (StateWord | amount)? (Is | has been)? (reached | achieved | met)
    | ('<-' | '(' | which is (the | our)) (goal | target | solution) StateWord?
    | as (required | desired) | '✓' | '✔' | '✅' | '🎉'
Filler: Success | (we | you | i) (now | will)? (have | get | are left with)? | so | (this | which) !Verb
    | the? StateWord | Start StateWord? | '[' NUMBER ']' &END
    | (step | move) '#'? step=NUMBER &(':' | '.' | ')' | '-' | Verb) | step=NUMBER ('.' | ')' | ':') &Verb
Caption: (action | move | operation) ':' | '(' pay '-' NUMBER ')'
# In `pour B into A, filling A`, as in `which fills A`, the last words are no second move.
Joiner: ',' !(filling | emptying) | ';' | then | and | next | now | first | finally | lastly | after that | while
Definition: jug=(Called ('=' | ':' | is | be | as) (a | the)? Size Noun)
    | jug=(Called '(' Size Noun? ')' | Sized '(' Called ')')
AnyMove: Fill | Empty | Pour | Added
NextMove: Joiner? Verb

# A line is a series of these, with punctuation between them
Phrase: Ordinary (fill=Fill | empty=Empty | pour=Pour | pair=Pair)
    | levels=((Moment (':' | '=' | '->')?)? State)
    | order=((StateWord | format | order)? ':'? !Tuple ('(' Names ')' | '[' Names ']'))
    | count=Count | noplan=NoPlan | heading=((the | my)? Heading is? &(':' | '=' | END))
    | definition=(let? Definition) | joiner=(Joiner | Filler) | aside=Caption
Statement: added=Added | !Added Phrase

# A table's heading for a jug, and a cell that is not text
Column: ((Water | amount | level | volume) (in | of)?)?
    (Jug | Called '(' (Size | Unit) ')' | Size Noun | Sized '(' Unit ')' | axis=AXIS)
    (level | amount | volume | contents)? END
NotText: (Quantity | Tuple | Row) END | and? then

# What free text is searched for. `Risky` text is never passed over. Nor is a `Doubt`, or closing text that is no
# `Report`, beside a plan that fails.
Sum: NUMBER Unit? Operation
Named: NAME | Noun Label | !a LETTER | Rank (Noun | one)
Mention: NAME | NUMBER ('-'? Unit Noun | '-' Unit | OneUnit &(and | ',')) | Noun LETTER | Rank Noun
Risky: FillVerb | !(empty (Nouns | ',' | '.' | ')' | and | END)) EmptyVerb | !(move | pouring) PourVerb
    | move (Water | Jug) | KIND | NoPlan | '->' | Called (to | into) Called | Tuple
    | again | (once | NUMBER) more !Unit | (second | third | another) time | (do | back to) (Steps | the same)
Report: Has | Success | Count | have | had | are | was | gives | will leave | leaves | leaving | left | room | space
    | fit | fits | remain | remains | remaining | needs | takes
Doubt: no | not | t | never | cannot | into | then | next | until | continue | loop | rounds

# An aside may have only harmless words, in any order, since no list could hold all the ways to hide a move. A verb such
# as `take` is harmless only after a word such as `can`. An aside that `Touches` the jugs must also be a `Report`,
# because `(the small one)` may be a correction.
Harmless: Jug | Noun | Nouns | Unit | Water | !stop Report | (Is | are | was) (already | currently)? Condition | a | an
    | the | its | this | that | which | there | we | us | you | our | they | both | all | everything | nothing | so
    | since | as | because | and | then | when | while | of | in | inside | for | at | up | down | behind | over | now
    | already | still | currently | only | just | exactly | precisely | more | additional | extra | right | be
    | will | would | need | needed | want | wanted | required | desired | goal | target | amount | total | level
    | capacity | top | brim | rim | brimming | full | unchanged | stay | stays | keeps | holding | containing | making
    | carefully | slowly | gently | completely | '-' | ',' | '.' | '!' | ';' | ':' | '(' | ')' | '[' | ']'
    | to !(NAME | LETTER | Noun | the Jug) | (left | us | you) with | (adding | moving) &Quantity | enough room
    | (will | can | to) only? (take | hold | contain | accept | accommodate | get | make | start | begin) | enough space
Touches: Noun | Nouns | Named | LETTER | Water | it | (only | just) !NUMBER | NUMBER !(more? Unit)
Renames: Is ','? &the Jug
# What free text claims, and its numbers that are no amount
Claim: level=Holding | skip=(Noun '#'? NUMBER !('-'? Unit) | NUMBER Nouns | one !('-'? more? Unit | '.' | END))
    | skip=((Rank | Unit) one | ORDINAL (Noun | Has) | in the ORDINAL (')' | ',' | '.' | and | END) | first (',' | we))
    | count=(value=NUMBER (!Unit WORD)? Steps)
    | count=(!one value=NUMBER ((!(Unit | NUMBER | the | these | ':' | '.') WORD)* Steps | (st | nd | rd | th) !Noun))
    | count=((step | took | Steps (number | no '.' | '#' | WORD? (':' | '=' | is) WORD?)) value=NUMBER !('-'? Unit))
"""
