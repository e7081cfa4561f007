# title: Telling the Bees
# version: 1.0.0
# description: Your aunt is dead, and someone must tell her bees by sundown. They will have three questions, and they know a lie when they hear one.
# duration: 15 minutes
# notice: Bereavement, and one or two stings.
# stat: hours 0..5 Hours of light
# stat: hum 0..9 Hum
# achievement: whole_truth; The Whole Truth; Give the bees three true answers.; truths == 3
# assert: ending partners: knows_quill and knows_dot

VAR name = "Robin"
VAR hours = 5
VAR hum = 3
VAR truths = 0
VAR knows_quill = false // Where Hester died, and why there.
VAR knows_dot = false   // Whom she was teaching.
VAR quill_consents = false
VAR told_on_dot = false

CONST SETTLED = 5 // The hum at which the bees will stay.

-> gate

=== gate ===
The funeral was at two, and by half past three you are standing at your Aunt Hester's gate with her door key, a paper plate, and a ticket for the last bus.
Mrs Abery from the post office has followed you up the lane. She waits until you have a hand on the latch.
"They've not been told," she says. "It has to be family, and it has to be by sundown on the day of the burying. Else they'll go."
* "Who haven't been told?"
    She looks at you as if you had asked who lived in the church.
* "You can't mean the bees."
    "I don't mean the Inland Revenue."
* [Say that you remember the custom.]
    You do, a little. You were seven, and it was a dog that had died. Hester went down the garden in her good coat and was gone an hour. She said they had taken it well, but had wanted details.
- Behind the cottage, six white hives stand in a row under the pear trees. It is the twentieth of June and the limes are in flower, and not one bee is flying.
"You knock three times with the key," says Mrs Abery, "and you give your name. Then they'll ask you things. She told them everything for forty years, so I shouldn't embroider."
* [Knock, and give your name. # input: name 24]
- You go down the garden and knock on the nearest roof. "It's {name}," you say, feeling a fool.
A sound comes up through the key and into the bones of your wrist. It is not a voice. It is three hundred thousand small opinions, arriving at a majority.
"{name}," it says, in your own voice, and then in its own: WE REMEMBER. SHORT. JAM ON IT.
THERE IS SOMETHING WE HAVE NOT BEEN TOLD. WE WILL HEAR IT AT SUNDOWN, WHEN THE WHOLE HOUSE IS SITTING. WE WILL ASK HOW IT HAPPENED. WE WILL ASK WHERE YOU WERE. WE WILL ASK WHO HAS US NOW.
* "I don't know any of that."
    YOU KNOW THE SECOND ONE.
* "How do you know what to ask, if you haven't been told?"
    ~ hum++
    WE KNOW. WE HAVE NOT BEEN TOLD. YOU OF ALL CREATURES SHOULD SEE THE DIFFERENCE.
    Still, they seem to like a point of order.
- The key goes quiet. You have five hours of light, and nothing in Nether Coker has ever taken less than one.
-> lane

=== lane ===
{hours == 0: -> sundown}
{hours:
- 5: The lane is white with heat.
- 4: The church clock strikes, thinks, and strikes again. The shadow of the hedge has reached the first rut.
- 3: Somebody is frying onions. The swifts have come down to the level of the chimneys.
- 2: The light has gone the colour of the second-best honey.
- else: The sun is sitting on Coker's Hill with its coat on. There is time for one thing more.
}
* [Let yourself into the cottage.] -> cottage ->
* [Call on Dr Anand, who signed the certificate.] -> surgery ->
+ {not knows_quill} [{quill:Try Mr Quill again|Go next door, to her enemy Mr Quill}.] -> quill ->
+ {not knows_dot and not told_on_dot} [{ditch:Go back to the girl in the ditch|Find out who is watching you from the ditch}.] -> ditch ->
* [Have a drink at the Plough, where a man has been asking for you.] -> plough ->
* [Sit in the bus shelter and open the letter in your coat.] -> letter ->
+ [Go and wait by the hives until sundown.]
    ~ hours = 0
    You sit down in the long grass. It is the first time in some years that you have been early for her.
* {hours <= 2} [Catch the bus, and let them go.] -> bus
-
~ hours = MAX(hours - 1, 0)
-> lane

=== cottage ===
It smells of wax and cold stove. Somebody has made the bed she died in, and made it like a sailor, with corners you could cut yourself on. Hester never made a bed in her life. She said it only encouraged them.
- (rooms)
* (larder) [Look in the larder.]
    Ninety jars of honey, a ham bone, and half a lemon gone to leather. You look for the tea, and then you look for it properly. There is no tea. There is no teapot, no bread, no butter, and no egg.
    This was a woman who held that breakfast was the only meal with any morals.
* (slippers) [Look under the bed.]
    One tartan slipper, the left. You lie on the boards and sweep with your arm, and get a pencil and a great deal of fluff.
* (daybook) [Read the daybook on the table.]
    Weather, weights and grievances, in pencil. "May 9th. Wind SW. Shouted at Q. re hedge, 10 mins, good crowd." "May 30th. D. found the queen in No. 4 before I did. Did not praise her. Nearly."
    And in March, by itself: "Wrote to {name}. Made a hash of it."
* (veil) [Look behind the scullery door.]
    Her veil hangs on its nail. On a new nail, a foot and a half lower, hangs another. It has been cut down from a net curtain and hemmed with enormous, furious stitches.
* {rooms > 1} [Lock up.]
    You pull the door to, and catch yourself calling out that you won't be long.
    ->->
- -> rooms

=== surgery ===
Dr Anand is in her garden, still in black, doing something final to a rose.
"Her heart," she says. "Tuesday, about six in the morning. She'd known since February, and she told me that if I fussed she would take her custom to the vet. It says on the certificate that she was found at home, in bed."
- (asking)
* "Did it hurt?"
    "I say no to everybody. It's pleasant when it's true. She had time to put her cup down, and she didn't spill it."
    * * (cup) "She had a cup? In bed?"
        The doctor examines the rose for some time.
        "I have a very poor memory for crockery," she says.
    * * "Thank you."
        "You're welcome. It's most of the job."
* "Who found her?"
    "Mr Quill telephoned. He said he had gone round to complain."
    * * "At six in the morning?"
        "He's a conscientious man."
    * * "That sounds like him."
        "Doesn't it? I thought it was very well judged."
* (wording) "Why do you say, 'It says on the certificate'?"
    "Because it does. I wrote it myself. She was certainly in bed when I found her." She snips. "There was a privet leaf in her hair. I took it out. I don't consider that a medical finding."
* {asking > 1} [Leave her to the roses.]
    "If you're telling the bees," she calls after you, "I'd be obliged if you didn't cite me."
    ->->
- -> asking

=== quill ===
{quill == 1:
    The hedge between the two cottages is nine feet high and has been to the county court twice. For thirty-one years your aunt and Mr Quill have fought over it every Saturday, at eleven, in the lane. People bring visitors.
    He was not at the funeral. He opens the door four inches: a small, scrubbed, upright man, late of the Merchant Navy.
    "If it's about the hedge," he says, "my position is unchanged."
- else:
    The door opens the same four inches. He has been crying, and has shaved again to get over it.
}
* {cottage.slippers} "I've come for her other slipper."
    He looks down. So do you. It is on the mat behind him, side by side with his own.
* {cottage.larder} "There's no teapot in that house, Mr Quill. Where did she have breakfast?"
    "I'm sure I couldn't say," he says, and his chin goes.
* {surgery.cup or surgery.wording} "The doctor is lying for somebody, and she's not much good at it."
    "She is a very fine doctor," he says hotly, "and I never asked her to."
* {knows_dot} "Dot says there's a hole in the hedge."
    "It is not a hole. It is a gate. I hung it myself."
+ {not bluff} [Tell him that you know everything. # locked: He has seen you try that once.]
    -> bluff
+ "I only came to say that she's buried."
    "I heard the bell," he says. "I thought it was rung rather fast."
    The door closes. You would need something to put your foot in it with: something out of place, from her house or from somebody's story.
    ->->
- -> kitchen

= bluff
"I know everything, Mr Quill," you say.
{RANDOM(1, 3) == 1:
    You have her jaw, and you happen to be standing with the light behind you. He takes one look and lets go of the door.
    -> kitchen
}
"Then you'll not be needing me," he says, and shuts it. You hear him stay where he is, just on the other side.
->->

= kitchen
~ knows_quill = true
His kitchen is like the inside of a clock. There are two chairs, two egg cups, and a brown teapot that you last saw when you were twelve.
"Half past five, every morning," he says. "She came through the hedge. We had an egg. She went back at seven, before the post. It started as a meeting to narrow the issues."
- (talk)
* "For thirty-one years?"
    "We did narrow them."
* "Why keep up the feud?"
    "We'd have been asked to things. As a couple." He shudders. "Besides, she was wrong about the hedge. That was never put on. You can't imagine what it is to have somebody so wrong, so near, every day of your life."
* (tuesday) "Tell me about Tuesday."
    "She was doing the crossword. She said, 'Edwin, this egg is perfect,' and I looked round, because she'd never said such a thing. And she put down her cup."
    He moves one of the egg cups a quarter of an inch.
    "She'd have hated it to get about. So I carried her home through the hedge and put her to bed. She weighed no more than a frame of comb. I didn't notice the slipper until I got back, and then I found I couldn't return it."
* {tuesday} "The bees will ask me how it happened."
    "They'll tell every flower in the parish."
    * * "Would that be so bad? Somebody ought to be sorry for your loss."
        ~ quill_consents = true
        He is silent so long that you think he has gone back to sea.
        "Nobody has brought me so much as a casserole," he says. "I see them going past with them, to an empty house." He squares his shoulders. "Tell them. Say it was a four-minute egg."
    * * "I can say that she died in bed."
        "That would be kind," he says. He doesn't look as if it had helped.
* {tuesday} [Leave him with the teapot.]
    At the door he says, "She kept your school photograph in the tea caddy. It has been rather in the way."
    ->->
- -> talk

=== ditch ===
{ditch == 1:
    It is a girl of about eleven, with a scab on her chin and a jam jar of sugar water. You know her by reputation. Dot Maddern has been chased out of Hester's garden every Wednesday and Sunday for two years, loudly, with a broom.
    "I wasn't doing nothing," she says. "Number Four's light. They want feeding, and nobody's thought."
- else:
    She has moved about a yard, to stay in the shade. "You again," she says.
}
* {cottage.veil} "There's a veil behind the scullery door that would just fit you."
    "It's a rotten veil," says Dot. "She can't sew." Then she hears the tense, and her face comes apart.
* {cottage.daybook} "She wrote that you found the queen before she did."
    "She wrote it down?" Dot has gone scarlet. "She said it was a fluke. She wrote it down? In the book?"
* {knows_quill} "I've noticed that my aunt shouted most at the people she liked."
    "She called me a plague of Egypt," says Dot, with shy pride.
* "How can you tell that it's light?"
    "You heft it. From the back, one hand." She shows you, on the air, and it is Hester's wrist to the life.
    * * "Who taught you that?"
        "Nobody. I'm a thief. Ask anyone."
        * * * [Sit down in the ditch and wait.]
            It is damp, and there are nettles, and you are in your funeral trousers. She studies this for a good while.
        * * * "Then I had better have a word with your father."
            ~ told_on_dot = true
            It is meant as a joke. She is over the stile before you can say so, and the jam jar is lying in the grass.
            ->->
    * * "Well, run along."
        She doesn't run, and she doesn't go along. You have the feeling of having failed an oral examination.
        ->->
+ "You had better go home."
    "It's a public ditch."
    ->->
-
~ knows_dot = true
It comes out in lumps. She did come to steal, the first time. Hester caught her with the roof off Number Two and bees walking all over her arms, and instead of shouting said, "Stand just like that," and went to fetch a chair.
"Dad says it's not for the likes of us and I'd only get stung. So she did the broom, for him to hear. Then I'd come round by Mr Quill's, where there's a hole in the hedge, and we'd do the lesson. I've done swarms and I've done diseases. We were going to do winter."
She wipes her nose on the jam jar hand.
"I can't do winter. I haven't had it."
* "Nor have I. There must be a book."
    "There's forty," says Dot. "But you can't read her writing unless you knew her when she was cross."
* [Take the jar, and go with her to feed Number Four.]
    ~ hum++
    She makes you walk slower, and then slower than that. As the syrup goes in, something in the hive lets out a notch of its belt.
    # achievement: syrup; Two to One; Feed Number Four.
- ->->

=== plough ===
The man is called Mr Lacey, and he has a clean van. He has bought you a half of bitter in advance.
"Lacey Pollination," he says. "Very sorry for your loss. Six colonies, old local stock, never had a day's illness. I'd give you four thousand pounds."
It is, to within a few pounds, what you owe. You wonder if it shows.
- (terms)
* "What would you do with them?"
    "Travel! Kent for the cherries, Hereford for the apples, up to the moors in August. They go on pallets. They see more of the country than I did at their age."
    He is not a villain. You had been hoping that he would be.
* "Do you talk to yours?"
    "I've nine hundred hives." He turns his glass round. "I did when I had two. When Mother went, I put a notice up in the lorry."
* "Did you ever make my aunt an offer?"
    "Every spring. She used to thank me, and give me a jar, and say she'd think about it. Never a cross word." He sighs. "I don't believe she liked me at all."
* {terms > 1} [Take his card.]
    "I'm here till closing," he says. "Only they'd have to be in the boxes. I can't pay for a swarm up a tree."
    ->->
- -> terms

=== letter ===
It came in March. You knew the pencil, and you knew what it would say, because you had not been down in nine years and had missed the last two Christmases even by telephone. There had been no quarrel. You were going to come when you had something to show for yourself, and it kept not being quite yet.
So you put it in your coat, to open when you felt stronger. It has been to two interviews and a wedding.
* [Open it.]
* [Put it back.]
    You read the timetable instead, twice, including the notes. The hour goes by just the same.
    ->->
- (read) "Dear {name},
"Anand says I am to put my affairs in order. They are in order. It is only that nobody else knows what the order is.
"I expect you are not opening this because you think it is a reproach. I have left letters unopened myself and it is a great saving of time. I shall therefore assume that it is June or so, and that I am dead.
"You think I have been sitting here waiting for you to amount to something. I have been extremely busy. When I did think of you, it was of the summer you were nine and lay on your stomach in front of Number One for a whole day, to see if the same bee ever came back. You amounted to something then, and I have seen no reason to review it.
"Do not keep the bees out of guilt. They can taste it. Keep them if you want to, and if not there is a person in the ditch.
"The stopcock is behind the mangle.
"Yr. aunt, H."
A bus comes, and waits, and the driver has a look at your face and goes away again.
->->

=== sundown ===
The sun touches Coker's Hill. You go down the garden with the key.
They have come out to hear it. They hang from the front of every hive in a brown beard, perfectly still. {knows_quill:There is a shape behind the hedge, standing to attention.} {knows_dot:The ditch is holding its breath.}
You knock three times.
* "Bees, bees, your mistress is dead."
    It is the proper form, and they receive it properly. The note drops by a third, and stays there.
* "She's gone. I'm so sorry."
    GONE WHERE, say the bees. BE EXACT.
    "She's dead."
    THANK YOU.
- -> how

= how
HOW DID IT HAPPEN?
* "Peacefully, at home, in her own bed."
    {knows_quill:
        ~ hum -= 1
        THAT IS A LIE, say the bees. They walk round it, and feel it with their feet. IT IS A LIE WITH SOMEBODY SHELTERING UNDER IT. WE WILL NOTE THAT. BUT WE WOULD RATHER HAVE BEEN TRUSTED.
    - else:
        ~ hum -= 2
        AT SIX IN THE MORNING? SHE HAS NOT BEEN IN THAT HOUSE AT SIX IN THE MORNING FOR TWO HUNDRED GENERATIONS. YOU HAVE BROUGHT US WHAT IS WRITTEN ON THE OUTSIDE OF THE JAR.
    }
* {knows_quill} ["At Edwin Quill's table, over breakfast." # locked: You never found out what really happened.]
    ~ truths++
    You tell them all of it: the crossword, the egg, the cup put down.
    {quill_consents:
        ~ hum += 2
        "Four minutes," says the hedge, hoarsely.
        WE SAW HER GO THROUGH, say the bees, AND WE SAW HER CARRIED BACK. WE DID NOT KNOW ABOUT THE EGG. A ripple goes along the six hives, as the egg is passed to those at the back.
    - else:
        ~ hum += 1
        Behind the hedge, a door closes very quietly.
        THAT IS TRUE, say the bees. WE ARE NOT SURE THAT IT WAS YOURS.
    }
* {not knows_quill} "I don't know. {surgery:It was her heart, but there's more, and I didn't find it.|I didn't find out.}"
    NO, say the bees. WELL. A SCOUT WHO FINDS NOTHING AND SAYS SO MAY GO OUT AGAIN.
- -> where

= where
WHERE WERE YOU?
* "Work has been very busy."
    ~ hum -= 2
    There is a terrible pause.
    BUSY, say the bees.
    One of them flies up, without heat, like a clerk crossing an office, and stings you on the ear.
    # achievement: busy hidden; Busy; Tell a bee that you have been busy.
* "I was ashamed. I was waiting until I'd turned out well."
    ~ truths++
    ~ hum += 1
    WE DO NOT UNDERSTAND, say the bees. WHEN ONE OF US COMES HOME WITH NOTHING, SHE COMES HOME. But they can tell that it is true, and they put it away somewhere.
* {letter.read} ["In the bus shelter, three months late. She wrote to me." # locked: You have not read what is in your coat.]
    ~ truths++
    ~ hum += 2
    You say that you were ashamed, and that it turns out there was no call for it, and that this is much worse. Then you read them the letter, down to the stopcock.
    SHE TRIED IT ON US FIRST, say the bees. THERE WERE ELEVEN DRAFTS. IN ONE OF THEM SHE SAID LOVE, BUT SHE THOUGHT IT MADE THE REST LOOK PADDED.
    And then, after some consultation: IT WAS THE SAME BEE. SHE CAME BACK FOURTEEN TIMES. SHE WONDERED WHAT YOU WANTED.
* "That's between her and me."
    ~ hum -= 1
    SO WERE WE, say the bees.
- -> who

= who
The sun is down to a rind. {hum >= SETTLED:The sound from the hives is low and level, like a kettle a long way from the boil.|The sound from the hives has been climbing, and has an edge on it like a saw.}
WHO HAS US NOW?
* "I do. I'll stay."
    {hum < SETTLED: -> swarm}
    -> keeper
* {knows_dot} ["Dot Maddern has you." # locked: You know of nobody else who could keep them.]
    ~ truths++
    ~ hum += 1
    {hum < SETTLED: -> swarm}
    -> apprentice
* {knows_dot and knows_quill} "Dot has you. Mr Quill will lift what she can't. And I'll read ahead, and do winter."
    {hum < SETTLED: -> swarm}
    ~ truths++
    {not quill_consents:
        WE DO NOT THINK MR QUILL HAS BEEN ASKED, say the bees. The hedge says nothing. It will have to be the two of you, and the child is the one they know.
        -> apprentice
    }
    -> partners
* {plough} "A Mr Lacey. You'll see Kent."
    {hum < SETTLED - 2: -> swarm}
    -> sold
* "Nobody. You can go where you like."
    {hum < SETTLED: -> swarm}
    -> freed

=== keeper ===
DO YOU WANT TO?
Nobody has asked you that about anything for so long that you have to go and look.
{letter.read:
    ~ truths++
    "Yes," you say, and it tastes of nothing but itself.
    THEN YOU WILL BE BAD AT IT FOR FOUR YEARS, say the bees. WE HAVE BEEN THROUGH THIS BEFORE.
    The last bus goes along the bottom of the valley with all its lights on. You go indoors and move the mangle. In the morning you put on a veil that smells of her, and lie down on your stomach in front of Number One, and begin by watching.
    # ending: keeper win
    -> END
}
"I ought to," you say.
THAT IS NOT WHAT WE ASKED. BUT IT WILL HOLD UNTIL SPRING.
You stay. You do everything that the books say, on the day that they say it, like someone paying off a loan. The honey is clear and plentiful and very slightly bitter, and people at the show ask what they have been foraging on.
One day you will send that coat to the cleaner's, and they will ask if you want what's in the pocket.
# ending: penance neutral
-> END

=== apprentice ===
THE PLAGUE OF EGYPT, say the bees. YES. SHE HAS GOOD HANDS.
Dot climbs out of the ditch and walks down the garden, slowly, and then slower than that. You give her the key. She has to be told that she can stop knocking.
It takes you three evenings to bring her father round, and in the end it is the price of honey that does it. You let the cottage to a quiet couple, with a clause about the garden.
She loses two hives that first winter, and telephones to tell you, so that you will have been told. You come down on the Saturday. It turns out that there is a bus every week, and always was.
# ending: apprentice win
-> END

=== partners ===
THAT IS THREE, say the bees. IT TOOK ONLY ONE OF HER.
"I know."
IT SEEMS ABOUT RIGHT.
A piece of the hedge swings open on beautifully oiled hinges, and Mr Quill comes through it in his medals, carrying six lengths of black ribbon that he has had ready since Tuesday. Dot ties them on. She tells him that he is standing in the flight path, and he tells her that he was standing in flight paths before she was thought of, and you see them both brighten.
By morning every flower in the parish knows. By noon there are five casseroles on his step.
You have breakfast at half past five now. On Saturdays, at eleven, you go out into the lane and take up your aunt's position on the hedge. You have been through the papers, and she was completely wrong. You will never give an inch.
# ending: partners win
-> END

=== sold ===
IS KENT FAR?
"About four hours."
WE MEANT IN BEES.
But they have been told, properly and by family, and they keep their side of it. They go in. Mr Lacey comes at dusk with a trolley and straps, and is gentle, and pays on the spot.
You clear what you owe. It is a real relief, and you are not going to pretend otherwise. {knows_dot:You post a jam jar back to Dot Maddern, and cannot think what to put in the note.}
Some years later, at a motorway services, a bee lands on your sleeve from a parked lorry. It waits a moment, in case there is any news.
# ending: sold neutral
-> END

=== freed ===
NOBODY, say the bees. They try it over. They have not been nobody's since before the church.
WE WOULD HAVE STAYED, YOU KNOW. YOU TOLD IT WELL ENOUGH.
"I know. That's why I thought you should be asked."
They debate it all night, and you sit up with them. At nine the next morning five hives rise, one after another, turn once over the cottage roof, and go off towards the old limes in Coker's Wood, where they are to this day.
Number Four stays. It was a close vote, they say, and somebody ought to be here in case you have anything to tell.
# ending: freed win
# achievement: franchise hidden; The Franchise; Let contented bees decide for themselves.
-> END

=== swarm ===
NO, say the bees. WE DO NOT THINK SO.
There is no anger in it. THANK YOU FOR COMING. WE HAVE BEEN TOLD SOMETHING, BUT IT WAS NOT ENOUGH LIKE HER.
Bees do not fly at dusk, and so you are the only person living who has seen it: six columns going up like smoke from six chimneys, leaning together over the pear trees, and moving off to the west. They take forty years of her with them, every word.
{knows_dot:Somebody small is running along the ditch after them, banging a saucepan, for much longer than there is any use in it.|In the morning there is a jam jar of sugar water on the roof of Number Four. You never learn who left it.}
The pears do badly the next year, all over the parish. Nobody mentions it to you.
# ending: swarm loss
-> END

=== bus ===
It is a custom, after all, and you have had a long day, and it is quite possible that you only imagined the capital letters.
You get a seat at the back. At the top of Coker's Hill the bus stops to change gear, and you look round, and there is a small dark cloud going the other way.
{letter.read:You know where the stopcock is. You will know it all your life.|The letter is still in your coat. You will open it when you feel stronger.}
# ending: bus loss
-> END
