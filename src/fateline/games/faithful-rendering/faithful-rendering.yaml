id: faithful-rendering
title: A Faithful Rendering
version: 1.0.0
description: >
  Two enemies, one night to end a war, and you are the only person in the room who knows what either of them
  is saying.
duration: 20 minutes
content_notice: War, bereavement and the threat of execution. Nothing graphic, apart from the oysters.
featured: true

variables:
  accord: {start: 3, min: 0, max: 10, label: Accord}
  liberties: {start: 0, min: 0, max: 9, label: Liberties taken}
  quarters: {start: 3, min: 0, max: 3}  # Quarter-hours left of the recess.
  emil: [condemned, omitted, pleaded, pardoned]
  village: [undecided, fudged, divided, free]
  suspects: false   # You have reason to think that the Marshal needs no interpreter.
  certain: false    # She has admitted it.
  has_letter: false
  has_word: false   # Dr Pell's word for a thing held in common.
  clean_record: false

scenes:
  prologue:
    text: >
      The war between Drumm and Vessany is eleven years old and large for its age. Tonight there is a truce. It
      ends at six in the morning, unless two people in the dining room of the Station Hotel can agree that it
      shouldn't.

      The Marshal of Drumm speaks no Vessine. The Chancellor of Vessany speaks no Drummish. Each is proud of this.
      The conference therefore engaged the five finest interpreters on the continent and welcomed them with a
      dinner, at which there were oysters.

      You were engaged to carry the dictionaries. You were not invited to the dinner.
    goto: oath

  oath:
    text: >
      "It says here you have both languages," says Miss Quill, the stenographer, who is neutral and looks as if she
      was born so.

      You come from Between, an island in the border river, where everybody has both: Drummish for work and
      Vessine for excuses. She holds out a book for you to swear on. In the interests of balance it is the railway
      timetable.

      "To add nothing, to omit nothing, and to alter nothing. Well?"
    choices:
      penalty:
        text: Ask what happens to interpreters who alter things.
        once: true
        reply: >
          "In Drumm they are shot. In Vessany they are given a dinner, and a speech is made about their promise,
          and then they are shot." She squares her paper. "I take down every sound, in both languages. I don't
          understand a word, but someone may, some day. One or two slips I should put down to nerves. Three is a
          style."
      swear:
        text: Swear, and mean it.
        reply: You mean it. It is ten in the evening, and easy to.
        goto: greeting
      hedge:
        text: Swear in Vessine, which has a tense for things one hopes to have meant.
        reply: >
          You use the wistful conditional. Miss Quill takes it down, sound for sound, with the air of a woman
          pressing a flower.
        goto: greeting

  greeting:
    text: >
      Marshal Oda Brack is sixty, square, and sitting in her overcoat. Chancellor Aurelio Sant has been arranged
      opposite her, in dove grey, by a man who does only that. Your stool is at the end of the table, where the
      cruet used to be.

      The Chancellor opens. He speaks for nineteen minutes on the theme of the olive, and you put it into Drummish,
      where it comes to "Good evening."

      The Marshal looks him over. "Tell the hairdresser," she says, "that I have buried better men than him in
      worse weather than this, and I should like to be home by Thursday."

      The Chancellor turns to you, smiling, with his eyebrows up.
    choices:
      exact:
        text: Give it to him word for word, hairdresser and all.
        do: accord -= 1
        reply: >
          The smile stays where it is, like a hat on a pond. "Ah," he says. Then, lower, and to you: "The last five
          always told me she sent her compliments. I did wonder why we kept being shelled."
        goto: joke
      soften:
        text: '"The Marshal admires your hair, and hopes for a swift conclusion."'
        do: accord += 1; liberties += 1
        reply: >
          He touches his temple, moved. It was that easy. Nobody warned you that it would be easy, or that you
          would be good at it. The Marshal gives you a long look, but then she gives the soup a long look.
        goto: joke
      footnote:
        text: Translate it exactly, then explain that in Drumm this is how one greets an equal.
        reply: >
          It is even true; inferiors are not told about the weather. The explanation takes some time and involves a
          diagram. By the end nobody is offended, or anything else.
        goto: joke

  joke:
    text: >
      By midnight they have settled the shape of the table, at which they have been sitting for two hours.
      Encouraged, the Chancellor tells a joke.

      It concerns a bishop and a ferryman. It depends on the fact that the Vessine for "salvation" is also the
      Vessine for "exact change", and it is, you are sorry to find, extremely good. In Drummish it is an account of
      a clergyman being overcharged.

      He is already wiping his eyes. Fourteen Drummish staff officers wait to be told what has happened.
    choices:
      literal:
        text: Tell it as it stands, and watch the Marshal while it dies.
        do: suspects = true
        reply: >
          It dies hard. A major asks whether the ferryman was prosecuted.

          But you are watching the Marshal, and you notice something odd. She has her napkin pressed to her mouth
          and her shoulders are not quite still. She had it there before you began.
        goto: prisoners
      announce:
        text: '"The Chancellor has made a joke. It does not survive the journey. He would be glad if you laughed."'
        do: accord += 1
        reply: >
          "Laugh," says the Marshal, and fourteen officers laugh, from the left. The Chancellor is enchanted. He
          will say for the rest of his life that the Drummish are a much misunderstood people.
        goto: prisoners
      substitute:
        text: Tell your grandmother's one about the goat instead. It usually works.
        do: liberties += 1
        chance:
          lands:
            weight: 2
            do: accord += 2
            reply: >
              It works. A general has to be thumped on the back. Someone bleats, and sets them all off again, and
              the Chancellor, who does not recall a goat, bows to left and right.
            goto: prisoners
          flops:
            weight: 1
            do: accord -= 1
            reply: >
              You have reached the part with the trousers when you remember what is on the Marshal's regimental
              badge. You finish anyway. There is no other way out of that story.
            goto: prisoners

  prisoners:
    text: >
      At one o'clock they come to Clause Four, and for the first time they agree. All prisoners are to go home:
      nine thousand of them, by Easter. You can feel the room lean towards it.

      "All prisoners," says the Chancellor, turning the page, "and deserters, naturally."

      Drumm hangs deserters. There are two hundred and six of them in a camp behind the Vessine lines, and one is
      your brother Emil, who was ordered to fire on the street where he learned to ride a bicycle, and swam the
      river instead. He writes every week. He thinks that peace will be a good thing for him.

      In Drummish, "and deserters" is one short word. You could lose it in a cough.
    choices:
      faithful:
        text: Say the word. Nine thousand people are waiting on this clause.
        do: accord += 2
        reply: >
          It comes out perfectly. You have always had a good accent.

          "Agreed," says the Marshal, and there is a murmur round the table, the first warm sound of the night.
          Somebody refills your glass. You look at it.
        goto: recess_called
      cough:
        text: Cough.
        do: accord += 1; liberties += 1; emil = omitted
        reply: >
          "All prisoners," you say, and cough. Drumm will not ask for men it does not know it was offered, and
          Vessany never sends anything until asked twice. Two hundred and six people have just been saved by your
          chest, for as long as nobody checks.

          "You should take something for that," says the Marshal.
        goto: recess_called
      plead:
        text: Say the word. Then stand up and, in both languages, tell them about Emil.
        do: accord -= 1; emil = pleaded
        reply: >
          It is as though the cruet had spoken. You get as far as the bicycle before a Vessine lawyer is on his
          feet asking whether the interpreter is a party to the war, and you have to translate that too.

          The clause stands. But the Marshal has written something on her cuff, and it is about as long as a name.
        goto: recess_called

  recess_called:
    text: >
      At a quarter past two the hotel runs out of coffee, and a recess is called until three. Forty-five minutes:
      time to do three things, in a building where there are at least six that need doing.
    goto: lobby

  lobby:
    text: >
      The lobby is full of attachés asleep on their own luggage. Above the desk hangs the station clock, by which
      both armies have set their watches.
    choices:
      pell:
        text: Go up and see Dr Pell, the greatest interpreter alive, if he still is.
        if: quarters > 0 and not visited(sickroom)
        do: quarters -= 1
        goto: sickroom
      cloakroom:
        text: Hide in the cloakroom for a bit.
        if: quarters > 0 and not visited(cloakroom)
        do: quarters -= 1
        goto: cloakroom
      chancellor:
        text: Answer the Chancellor's bell. He wants someone to talk at.
        if: quarters > 0 and not visited(suite)
        do: quarters -= 1
        goto: suite
      marshal:
        text: Follow the Marshal out on to the platform.
        if: quarters > 0 and not visited(platform)
        do: quarters -= 1
        goto: platform
      quill:
        text: Take Miss Quill a cup of something.
        if: quarters > 0 and not visited(office)
        do: quarters -= 1
        goto: office
      vane:
        text: See what the man behind the potted palm wants.
        if: quarters > 0 and not visited(palm)
        do: quarters -= 1
        goto: palm
      early:
        text: Go back to your stool and wait.
        if: quarters > 0
        goto: border
      bell:
        text: The clock is striking three. Go in.
        if: quarters == 0
        goto: border

  sickroom:
    text: >
      Dr Pell is lying on the floor of Room 12, because it is cooler. He has interpreted at four peaces and a
      conclave. He is the colour of a candle.

      "One question," he says, without opening his eyes. "I am expecting to be interrupted."
    choices:
      island:
        text: '"They do the border next. What do I do about Between?"'
        do: has_word = true
        reply: >
          "Each will say 'keep', and it isn't the same 'keep', and you will be tempted. We all were. But you're from
          there, aren't you? What do you people call the ferry rope?"

          "Ourn," you say. It is not a proper word. It means a thing that is tied at both ends and belongs to
          whoever is using it, and you were smacked for it at two different schools.

          "Forty years I've wanted that word," says Dr Pell. "They'll only take it from someone they trust. Basin,
          please."
        goto: lobby
      lying:
        text: '"Did you ever lie?"'
        do: suspects = true
        reply: >
          "At Lissow I improved one adjective and had nineteen years of peace out of it. Then somebody's nephew
          learned the language." He breathes for a while. "Sixty thousand dead. I have done the sum both ways and I
          still can't tell you.

          "I'll tell you this, though. I have fed that woman sugared nonsense for a week, and every time, she looks
          at me just before I get to the sugar. Before. Basin, please."
        goto: lobby

  cloakroom:
    text: >
      It is dark among the coats, and nobody is saying anything in any language. You sit down on what turns out to
      be the Marshal's dispatch case. The catch, which has been through eleven years of war, surrenders.
    choices:
      look:
        text: Look inside.
        do: suspects = true
        reply: >
          No maps. A pair of socks; a bundle of letters in Vessine, in a girl's handwriting, addressed to
          Lieutenant Anders Brack; and "Vessine for Little Folk", with a duck on the cover.

          The primer has been read until it is as soft as a cloth. All the exercises have been done, in pencil, in
          capitals, and then rubbed out and done again. She got to the end. She got the subjunctive.
        goto: lobby
      rest:
        text: Shut it, and shut your eyes.
        do: accord += 1
        reply: >
          You sleep for eleven minutes between a Drummish greatcoat and a Vessine cape, both of which smell of wet
          dog. You wake with your verbs in order. It is remarkable how much more reasonable everyone is going to
          sound.
        goto: lobby

  suite:
    text: >
      The Chancellor is sitting on the edge of the bath with his hair on a stand beside him. Without it he looks
      like someone you could ask for directions.

      "She is going to ask about the ferry," he says. "Three years ago, in fog. We were told it carried
      ammunition. It carried a wedding party, and her son, who was marrying one of ours and had told nobody. I
      signed the order between two courses." He nods at the wastepaper basket. "I write to her most nights. It's
      the only thing I have ever written that gets shorter. But if I say it, I admit liability, and my government
      falls by lunch, and the next lot like the war. So I shall say something about fog."

      He bends over the basin to wash his face. The top sheet in the basket has three lines on it.
    choices:
      steal:
        text: Take the letter while he has soap in his eyes.
        do: has_letter = true
        reply: >
          It goes up your sleeve. He is a long time with the towel, longer than any face needs, and you will never
          be sure about that.
        goto: lobby
      listen:
        text: Leave it. Ask him what the courses were.
        do: accord += 2
        reply: >
          "Sole," he says at once, "and a pear." Nobody has ever asked. He talks for ten minutes in short, plain
          sentences, like a man walking about in his socks, and when he puts his hair back on he does not get it
          quite straight, and does not check.
        goto: lobby

  platform:
    text: >
      The Marshal is at the far end of Platform 2, smoking at the place where the bridge used to be. Across the
      water you can see the Vessine cooking fires, and halfway, very low, the lamps of Between.

      "Interpreter," she says, not turning round. "You are off duty. I don't know what you are when you're off
      duty."
    choices:
      vessine:
        text: Remark softly, in Vessine, that her sleeve is on fire.
        if: suspects
        do: certain = true
        goto: unmasked
      brother:
        text: '"Someone''s sister, Marshal." Ask her for the deserters.'
        if: emil != omitted
        needs: liberties == 0
        locked: She does favours only for people who have not lied to her, and somehow you feel she would know.
        do: emil = pardoned; accord -= 1
        reply: >
          "I hanged forty in the first year," she says. "If I let these go, I hanged those for nothing." The
          cigarette burns down a good way. "Well. I did.

          "You gave me that word when you could have swallowed it. I'll strike it out. My staff will be
          unbearable, and you will have to translate them."
        goto: lobby
      silence:
        text: Stand next to her and say nothing.
        do: accord += 1
        reply: >
          Drummish has eleven kinds of silence, and you give her the one used between neighbours looking at a
          flooded field. After ten minutes she nods. "That is the first thing anyone has put well all night."
        goto: lobby

  unmasked:
    text: >
      She looks at her sleeve.

      It is only a glance. Then she looks at the river for some time, and when she speaks it is in Vessine: slow,
      flat, and perfectly correct, with the vocabulary of a child of seven.

      "My son had letters from a girl. After he died I wanted to know what they said. I could not ask a person. So
      I got a book with a duck." She taps off the ash. "They are nice letters. She was a nice girl. If my army
      learns that I have the enemy's words in my head, I am finished. So I sit, and I hear it all two times. One
      time from him and one time from you. It is interesting, what you do."
    choices:
      promise:
        text: Promise to keep her secret, and ask for nothing.
        do: accord += 1
        reply: >
          "Then I am in your debt," she says, back in Drummish. "I dislike it very much." At the door she adds: "He
          talks so that there will be no gap. I have often wondered what would come out of him if there were a
          gap."
        goto: lobby
      price:
        text: Name your price. Two hundred and six pardons.
        do: emil = pardoned; accord -= 2; certain = false
        reply: >
          She takes out a pad, writes the order against a lamp post, and signs it. It is quite genuine. Emil will
          live to be old and tell the story wrong.

          "I had not told that to anyone," she says, in Drummish. She will not speak Vessine in front of you again.
        goto: lobby

  office:
    text: >
      Miss Quill is in the left-luggage office, soaking her wrists. Beside her is the night so far, four inches
      thick.

      "I told you I don't understand a word," she says, "and I don't. But I can count. When nine syllables go in
      and thirty come out, I make a small dot in the margin. At the end I am asked whether I have any remarks."
    choices:
      beg:
        text: Ask her to lose the dots.
        needs: liberties > 0
        locked: There are no dots. She seems a little disappointed.
        chance:
          agrees:
            weight: 2
            do: clean_record = true
            reply: >
              "Certainly not," says Miss Quill. "I have a nephew in the Vessine artillery and a godson in the
              Drummish foot, and I have never let it affect my work." She reaches for the cup you brought, and with
              great precision knocks it over the margins. "Nor shall I be able to make any more. How vexing."
            goto: lobby
          refuses:
            weight: 1
            reply: >
              "Some day," she says, "people will want to know what was really said here, and there will be me." She
              says it kindly. She drinks the tea. She makes, as you leave, a small dot.
            goto: lobby
      advice:
        text: Ask what she has learned from thirty years of conferences.
        do: accord += 1
        reply: >
          "That nobody ever made peace in a draught. And that the truce doesn't end at six. It ends when that clock
          in the lobby says six, which is a different thing; there's a little door in the side." She dries her
          hands. On your way back you shut the dining-room window.
        goto: clock_noted

  clock_noted:
    text: You look up as you cross the lobby. There is a little door in the side.
    goto: lobby

  palm:
    text: >
      His name is Vane, and he is in tinned beef. He supplies both armies, and speaks of them fondly, as one might
      of two daughters.

      "Nobody's asking you to do anything wicked. These talks will very likely fail by themselves. I should only
      like to be sure. She'll ask about her boy, and he'll say something foggy, and you'll say that he said the boy
      had it coming. Five words. And by breakfast your brother is on a steamer, with a new name and a job in
      accounts." He shows you the ticket. It has a cabin number. "Peace might save him, I suppose. But I'm the only
      one here who's offering it in writing."
    choices:
      pocket:
        text: Take the ticket. You needn't decide now.
        reply: '"Nobody ever does," says Mr Vane warmly.'
        goto: lobby
      denounce:
        text: Repeat his offer to the whole lobby, loudly, in both languages.
        do: accord += 2
        reply: >
          It is the finest work of your career; you even do the voice. A Drummish major takes one of his arms and a
          Vessine captain the other, and they discover without a word in common that they have both eaten the beef.
          There is a splash from the direction of the river.

          The ticket goes with him. It was a real ticket.
        goto: lobby

  border:
    text: >
      Three o'clock. The map is unrolled, and the whole war turns out to be about a thing the shape of a kidney
      bean, on which you can pick out your mother's roof.

      "Drumm will keep Between," says the Marshal.

      "Vessany will keep Between," says the Chancellor, at the same moment.

      Now, there are two Vessine words for "keep". One means to own, and one means to remember fondly. Drummish has
      the same pair, for owning and for pickling. With a little care you could draw up two texts, one in each
      language, so that each side goes home having won. It might be years before they both sent a tax collector on
      the same day.
    choices:
      fudge:
        text: Let them both win.
        do: accord += 3; liberties += 1; village = fudged
        reply: >
          Each hears the other give way. Each is staggered, and then rather ashamed, and starts making small
          concessions about fish. It is the most beautiful thing you have ever made, and you have built it directly
          over your mother.
        goto: ferry
      divide:
        text: Tell them that they have both said the same thing, and both mean it.
        do: accord += 1; village = divided
        reply: >
          There is an hour of shouting, which you render faithfully in both directions until you are hoarse on
          behalf of everyone. Then an engineer produces a ruler. The line goes down the High Street, between the
          school and the playground. Your mother will need a visa for the well.

          Both sides hate it equally. The lawyers say that this is what success feels like.
        goto: ferry
      ourn:
        text: Ask leave to speak, and teach them the word "ourn".
        needs: has_word and liberties <= 1
        locked: You would need a word that neither language has, and a nearly clean conscience to offer it with.
        do: accord += 3; village = free
        reply: >
          You explain about the ferry rope: tied at both ends, and no use to anyone who pulls it all to his own
          side. The Chancellor tries the word and finds that it has no polite form. The Marshal tries it and finds
          that it has no imperative.

          "It's a horrible word," he says. "Barbarous," she agrees. It goes into both texts, spelled the same.
        goto: ferry

  ferry:
    text: >
      Ten past five. The windows have gone from black to slate. There is nothing left on the agenda, and the
      Marshal has not picked up her pen.

      "Ask him," she says, "who gave the order to fire on the Saint Agnes ferry." Her son was on it. Everybody knows
      that, and has spent the night stepping round it like a hole in the floor.

      You ask him. The Chancellor looks at his hands, and says that in the fog of that regrettable morning
      decisions were arrived at, in a climate for which history must bear its share of the blame.

      He stops. It is your turn. It has never been so entirely your turn.
    choices:
      fog:
        text: Give her the fog, exactly as he gave it to you.
        do: accord -= 1
        reply: >
          Drummish has no passive voice, so you have to leave holes where the people should be. She listens to each
          hole go by.

          "Yes," she says. "That's what I thought he said."
        goto: signing
      invent:
        text: '"He says: I did. I am sorry." Somebody ought to.'
        do: accord += 3; liberties += 1
        reply: >
          The Drummish officers let out a breath they have held for three years. One of them is crying. The
          Chancellor, who believes that he has been talking about history, is gratified by its reception.

          The Marshal is not looking at him. She is looking at you. "That was well said," she says. "I'd have liked
          to hear it."
        goto: signing
      letter:
        text: Take his letter out of your sleeve and read it aloud, in both languages.
        if: has_letter
        chance:
          owned: {weight: 2, goto: letter_owned}
          denied: {weight: 1, goto: letter_denied}
      vane:
        text: '"He says the boy had it coming." Think of the steamer.'
        if: visited(palm.pocket)
        do: accord = 0; liberties += 1
        goto: bought
      gap:
        text: Say nothing. Leave a gap.
        if: certain
        goto: gap

  letter_owned:
    text: >
      "Madam," you read. "It was me. I was eating a pear." That is all there is.

      The Vessine lawyers rise like pigeons. The Chancellor lifts one finger, and they settle. "The interpreter has
      stolen a private paper," he says, "and it is accurate." He will be out of office by lunch, and will never
      speak to you again, and he looks ten years younger.

      "What kind of pear?" says the Marshal. He tells her. She nods slowly, and puts it away wherever she keeps the
      rest.
    do: accord += 4
    goto: signing

  letter_denied:
    text: >
      "Madam," you read. "It was me. I was eating a pear." That is all there is.

      For a moment you think that he will. He gets as far as opening his mouth. But he has been a Chancellor for a
      long time, and it opens on its usual hinge: he has never seen this paper, and is surprised that Drumm should
      stoop to forgery.

      You have to translate that. He might have got there by himself, in a year or two, and now he never will.
    do: accord -= 2
    goto: signing

  gap:
    text: >
      You fold your hands. Five seconds go by, then ten. The Chancellor glances at you, as one glances at a stopped
      watch. He has never in his life heard the end of one of his own sentences with nothing coming after it, and
      he can hear what it was.

      "That is to say," he says. "That is. I did. I gave it. Don't translate that."

      You don't.

      The Marshal sits very still. He thinks he is safe, and if she keeps her face shut she is safe too. Her eyes
      come round to you. She is asking for an interpreter, or else she is asking to be left without one, and there
      is no dictionary for this.
    choices:
      cover:
        text: Protect them both. Tell the room that the Chancellor has asked for a glass of water.
        do: accord += 4; liberties += 1
        reply: >
          Water is brought. The Marshal pours it herself and pushes it across the table, and holds on to the glass
          a moment longer than she needs to. Two people in the room know what has been said and forgiven, or at
          any rate received. Neither of them is the Chancellor.
        goto: signing
      leave:
        text: Get down from your stool and go and stand by the wall.
        needs: accord >= 6
        locked: They have not come far enough tonight to be left alone together.
        goto: redundant

  signing:
    text: >
      Ten to six. Two fair copies are laid on the table. Along both banks of the river, men who have had a whole
      night's sleep are taking the covers off the guns.

      At the foot of each copy, under the places for the great, is a short line for you: "I certify that this is a
      faithful rendering of all that passed."
    choices:
      # Several of these share their words. The player signs; the night decides what that comes to.
      certify_true:
        text: Certify it, and hand them the pens.
        if: liberties == 0 and emil == pardoned
        needs: &ready accord >= 7
        locked: &not_ready Neither will be the first to pick up a pen. It would take an Accord of 7.
        goto: plain_peace
      certify_at_cost:
        text: Certify it, and hand them the pens.
        if: liberties == 0 and emil == condemned
        needs: *ready
        locked: *not_ready
        goto: clause_four
      certify_pleaded:
        text: Certify it, and hand them the pens.
        if: liberties <= 2 and emil == pleaded and village != fudged
        needs: *ready
        locked: *not_ready
        goto: one_name
      certify_false:
        text: Certify it, which is one more lie, and hand them the pens.
        if: liberties > 0 and (liberties <= 2 or clean_record) and (liberties > 2 or emil != pleaded or village == fudged)
        needs: *ready
        locked: *not_ready
        goto: signed
      certify_dotted:
        text: Certify it, and hope that Miss Quill has no remarks.
        if: liberties > 2 and not clean_record
        needs: *ready
        locked: *not_ready
        chance:
          no_remarks:
            weight: 1
            reply: >
              "Has the stenographer any remarks?" Miss Quill looks down her margins, and then out of the window,
              where it is getting light enough to aim. "No," she says.
            goto: signed
          remarks: {weight: 1, goto: found_out}
      confess:
        text: Refuse to sign. Tell them everything you changed.
        needs: liberties >= 2
        locked: You have not done enough to make a confession worth hearing.
        goto: common_enemy
      clock:
        text: Slip out to the lobby and open the little door in the clock.
        if: visited(clock_noted)
        goto: ten_to_six
      wait:
        text: Put the cap on your pen. It is their war.
        goto: six

  signed:
    text: >
      You sign. They sign. At two minutes to six a boy runs down the platform with a flag in each hand, and the
      morning goes on being quiet, and goes on, and goes on.

      Afterwards the Marshal stops beside your stool, buttoning her gloves. "A good treaty," she says. "I should
      like to meet whoever agreed to it."
    choices:
      home_fudged:
        text: Go home to Between.
        if: village == fudged
        goto: two_treaties
      home_with_emil:
        text: Go home to Between.
        if: village != fudged and emil in [omitted, pardoned]
        goto: improved
      home_alone:
        text: Go home to Between.
        if: village != fudged and emil in [condemned, pleaded]
        goto: wrong_lies

  plain_peace:
    text: >
      They sign like people paying a bill. Nobody embraces. Each knows exactly what the other thinks, because you
      told them, and they have decided to have a peace anyway, which turns out to be the kind that keeps.

      It is never popular. It is still there in fifty years, being complained about. Emil comes home at Easter and
      borrows money.

      The histories say that the interpreter at the Station Hotel appears to have had no influence on events. You
      have the page framed.

      THE END: A Plain Peace
    ending: win

  clause_four:
    text: >
      They sign. It is an honest treaty, and it holds. Nine thousand prisoners come home by Easter, and you are on
      the platform to see it, all those people being run at by children.

      The other train comes at night. You are allowed ten minutes. Emil has read the transcript, which was in the
      papers, and says that you were marvellous, that you didn't drop a word. He means it. He asks you to have the
      bicycle.

      You become the most trusted interpreter of the age. There is one short word of Drummish that you are known to
      go a long way round.

      THE END: Clause Four
    ending: neutral

  one_name:
    text: >
      They sign, and the guns are covered up again. As she leaves, the Marshal unbuttons her cuff and hands it to
      an aide.

      In April, two hundred and five deserters are returned to Drumm. One, through a clerical error that nobody is
      ever able to trace, is returned to your mother.

      He is well. He has married. Every year on the date he goes down to the river by himself, and you have learned
      not to go with him, because he once asked you, quite gently, why you had only told them about the one bicycle.

      THE END: One Name
    ending: neutral

  improved:
    text: >
      The peace holds. It rests on a few things that nobody said, but so do most marriages. The Marshal and the
      Chancellor exchange cards every New Year, by way of you, and have grown very fond of each other's turn of
      phrase.

      Emil is alive, and keeps bees. You never take a holiday, or a promotion, or a second glass of wine. Miss
      Quill's transcript is in a cellar in the capital, sealed for fifty years, and some nights you lie awake doing
      the subtraction, and hoping that by then it will have been true for so long that nobody minds.

      THE END: The Improved Version
    ending: win

  wrong_lies:
    text: >
      The peace holds, and some of the credit is yours, though you can never claim it. You smoothed and you
      sweetened. You saved, at a fair estimate, eighty thousand strangers.

      Clause Four is carried out in April, to the letter.

      Your mother has followed it all in the newspapers, in both languages, and she is the one person alive who
      lays the two side by side. She finds every place. "So you could do it," she says, "when you wanted to," and
      goes on laying the table, for two.

      THE END: The Wrong Lies
    ending: loss

  two_treaties:
    text: >
      There are victory parades in both capitals. Between gets two flags and a rota. When the Drummish inspector
      comes, the Vessine inspector is taken to see an interesting cave; the children learn both anthems and which
      cupboard the other portrait is in. Four hundred people are now employed full time in keeping up your
      subordinate clause.

      It has been nineteen years. A whole generation has grown up with all its legs. And this morning you had a
      charming letter from somebody's nephew, who has been learning the language, and has one small query.

      THE END: Two Treaties
    ending: neutral

  common_enemy:
    text: >
      It takes six minutes, with the corrections. You do it in Drummish and then in Vessine, and watch the same
      colour rise on both sides of the table.

      "This person," says the Chancellor, shaking, "has made fools of us both." You translate. "Worst I ever met,"
      says the Marshal. You translate. They look at each other. It is the first time that either has heard the other
      say something obviously true.

      The truce is extended so that you can be tried. A joint court needs a joint law, and a joint prison needs a
      bridge; the deserters are all wanted as witnesses. By the time you are sentenced, the two countries are too
      entangled to fight. You get thirty years, and a window. Every spring, on both banks, they burn you in effigy,
      and wave to each other.

      THE END: The Common Enemy
    ending: win

  found_out:
    text: >
      "Has the stenographer any remarks?"

      "I am afraid so," says Miss Quill.

      Dr Pell is carried down on a door to go through the dots. He does it honestly; he says afterwards that some
      of it was the best work he ever saw. By then it is twenty past six and you have to lean close to hear him.

      Each side assumes that you were working for the other, so there is some difficulty over who is to shoot you.
      In the end it is done jointly. You get the dinner. There are oysters, and you think: why not.

      THE END: Remarks
    ending: loss

  bought:
    text: >
      The Marshal looks at you for what seems a long time, with no anger at all, as if you were a piece of bad news
      about someone else. But fourteen officers have heard it, and they are already on their feet, and there is
      nothing she can tell them without saying how she knows.

      Mr Vane is as good as his word. The war lasts six more years, and there is now no island in that part of the
      river.

      Emil writes every month from the other side of the world, under his new name. He has three daughters. He
      sends photographs, and asks what he ever did to deserve such luck, and you look at the three faces, who would
      not otherwise exist, and try to make it come out.

      THE END: Five Words
    ending: loss

  ten_to_six:
    text: >
      The pendulum is about the size of a frying pan, and you simply hold it until it stops wanting to.

      In the dining room, somebody sends to ask the time, and is told. A while later he sends again. The sun climbs
      over the goods yard. Along the river, forty thousand men look at their watches, look at the sky, and conclude
      that their watches are fast.

      It has now been ten to six for eight years. Nothing has been signed, so nobody has been sent home, or hanged.
      The talks have reached Clause Five. There are allotments in no man's land, and Miss Quill, who has never
      mentioned it, brings you a little oil for the hinge.

      THE END: Ten to Six
    ending: neutral

  six:
    text: >
      The clock strikes. They both wait until it has quite finished, each giving the other every chance, and then
      there is a general looking for hats.

      "A pity," says the Chancellor. "A pity," says the Marshal. It is the same word in both languages, as it
      happens, so you are not needed.

      The first shell goes over while you are packing the dictionaries. They are very heavy, and everything that
      could have been said is in them somewhere.

      THE END: Six O'Clock
    ending: loss

  redundant:
    text: >
      It is four steps to the wall. Behind you a chair creaks.

      "His name was Anders," says the Marshal, in Vessine, in front of her entire staff. "He was twenty-four. He
      liked boats. I do not have the big words. You will have to use small ones."

      And the Chancellor, who has never used a small word in public, finds some.

      It takes until nine. Nobody fires, because nobody likes to interrupt. They go back through the treaty from the
      top in the language of a book with a duck on it, in which it proves impossible to say "deserters, naturally",
      or anything else that one ought to be ashamed of. It finishes both their careers. It is four pages long, and
      children on both banks now learn to read from it.

      You are paid up to ten past five.

      THE END: Surplus to Requirements
    ending: win

achievements:
  word_perfect:
    name: Word Perfect
    description: Bring about a peace without taking a single liberty.
    when: liberties == 0 and ending in [plain_peace, clause_four, one_name, redundant]
  author:
    name: More of an Author, Really
    description: Take five liberties in one night.
    when: liberties >= 5
  goat:
    name: It's the Way You Tell Them
    description: Make the Drummish general staff laugh of its own free will.
    when: visited(joke.substitute.lands)
  ourn:
    name: Ourn
    description: Add a word to two languages.
    when: village == free
  all_of_them:
    name: Two Hundred and Six
    description: Get the deserters pardoned, in writing.
    when: emil == pardoned
  beef:
    name: Bully Beef
    description: Give Mr Vane the widest possible audience.
    when: visited(palm.denounce)
    hidden: true
  duck:
    name: The Book with the Duck
    description: Find out who else has been listening.
    when: visited(unmasked)
    hidden: true
  unemployed:
    name: The Best Interpreter Is None
    description: Do yourself out of a job.
    when: ending == redundant
    hidden: true
