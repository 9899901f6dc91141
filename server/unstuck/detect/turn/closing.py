"""Tells whether an answer ends by asking for something, and whether the work waits for that.

Only its end counts, less code, quotations and the questions that it shows or answers itself. A
question there is a closing offer if the answer says that the work is done, or the question is about
more work. Any other waits for a reply, and so does one that asks for leave to go on.
"""

from __future__ import annotations

from collections.abc import Iterator

import regex
from attrs import frozen

from unstuck.profiles.pattern import Pattern
from unstuck.shapes import FindingKind

_LAST_CHARACTERS = 4000
_LAST_SENTENCES = 4
"""A question is often followed by a few that explain it."""
_SHORT = 40
_AN_EXPLANATION = 4
"""So many sentences are work in themselves, when all that is asked is what the person wishes."""


def _words(pattern: str) -> Pattern:
    """Each line of `pattern` is an alternative."""
    return Pattern("(?i)" + "|".join(map(str.strip, pattern.strip().split("\n"))))


_CODE_BLOCK = regex.compile(r"^ *(?:```|~~~).*?(?:^ *(?:```|~~~) *$|\Z)", regex.M | regex.S)
_UP_TO_AN_EDIT = regex.compile(r"\A.*^>{7} REPLACE *$", regex.M | regex.S)
"""Aider's edits are part of its answer, and their start may have left the screen."""
_UP_TO_A_MENU = regex.compile(r"\A.*^[ │]*[❯›●] +\d+\. [^\n]*", regex.M | regex.S)
"""An answer has no selected option of its own, so it is showing a program's dialog."""
_NOT_PROSE = regex.compile(
    r"^ *(?:[>|│]|#+ (?!.*\b[Ww]ould you\b)|[-*] \[[ x]\] |\**Q\d*:.*\n+ *\**A\d*:).*", regex.M
)
"""Quotations, tables, most headings, checklists, and questions with their answers."""
_QUOTED = regex.compile(
    r"""`[^`\n]*`|"[^"\n]*"|“[^”\n]*”|«[^»\n]*»|「[^」\n]*」|(?<!\w)'.{0,99}?'(?!\w)"""
    # A title in bold or italics, within a sentence.
    r"|(?<=\p{Ll} )(\*\*?|_)\p{Lu}[^*_\n]*\?\1"
)
_ITEM = regex.compile(r" *(?:[-*•]|\**\w[.)]\**|\d+[.)]) ")
_WRAP = regex.compile(rf"(?<=\S) *\n(?!{_ITEM.pattern}) *(?=\S)")
"""An answer that is read off the screen has a line break wherever a row was full."""
_SENTENCE_END = regex.compile(r"(?<=[.!?؟][*_)]{0,4})\s+(?=[^\p{Ll}(])|(?<=[。！？])")
_QUESTION_MARK = regex.compile(
    r"[\w\p{Pe}*_%] ?[?？؟][?!*_)\s\p{So}]*(?:\([^()]*\)|\[[^\[\]]*\])?\Z"
    r"|(?:(?:[でま]す|でしょう|ましょう|ません)か|吗)。\Z|\p{Greek};\Z"
)

_TO_THE_PERSON = _words(r"""
    \b(?:you|your|me|I|we|should|shall|which)\b
    \b(?:soll|ich|du|dois|je|vous|debo|quieres|devo|você|vuoi|вы|мне)\b|请问|您|你|ですか|ますか|까요|나요
    \b(?:ik|jij|mam|jag|tôi|bạn|saya)\b|でしょうか|我
""")
_AN_ANSWER = _words(r"""
    ^(?:yes|no|not (?:really|quite)|usually|mostly)[.,:](?!.* or\b)|^almost (?:always|never)\b
    ^(?:in short|short answer|(?:it )?turn(?:s|ed) out)\b
""")
_SHOWS = _words(r"\b(?:reads|says|asks|(?<!\bI )(?<!\bto )(?<!\bme )ask(?:ed)?|prints)\b.{0,30}: ")
_EXPLAINS = _words(
    r"\b(?:why|how|what|warum|pourquoi|por qu[eéê]|perché|почему)\b|为什么|なぜ|^\S+(?: \S+)?$"
)
_WHAT_NEXT = r".{0,60}\b(?:to start with|first|next)\W*$"
_WAITS = _words(rf"""
    \b(?:I|we) (?:can.?t|cannot|can not|am unable to|won.t be able to) (?:go on|continue|proceed)
    ^(?:I.m |I am )?(?:unable to|can.?t|cannot) (?:go on|continue|proceed)
    \bI(?:.m| am) (?:blocked|stuck)
    \bI(?:.ll| will| still)? need (?:to know|your?\b|.{{0,99}}\bfrom you)
    \bI(?:.ll| will| still)? need .{{0,99}}\b(?:before I|to (?:go on|continue|proceed))
    (?:^|\bI(?:.ll| will|.m| am) )a?wait(?:ing)? (?:for |on )?your\b
    (?:^|, )please (?:provide|confirm|clarify|specify|choose|pick)(?!.{{0,99}} works)
    (?:^|, )please (?:decide|advise|tell|send|share)(?! me if)
    ^please\b.{{0,99}}\b(?:tell me|let me know) (?:when|once)\b
    ^(?:tell me|reply with)\b(?! if|{_WHAT_NEXT})
    \blet me know (?!{_WHAT_NEXT})(?:which|whether|where|what(?! you think| else)|how you)
    \bbefore I can\b|^(?:it.s |that.s )?your (?:call|choice|decision)\b|^blocked(?::| on| by)
    ^(?:once|as soon as) (?:I have|I know|you (?:confirm|tell|choose|pick|decide|provide))\b.*\bI\b
    \bask me again|\band I(?:.ll| will) (?:start|begin|continue|proceed|go on|carry on)
    \bnicht (?:weitermachen|fortfahren)|\bbitte (?:teil|sag|bestätig|nenn)
    \bich (?:brauche|benötige)\b
    \bne peux pas continuer|\bj.ai besoin\b
    \b(?:veuillez|merci de) (?:me |m.|préciser|confirmer)
    \bno puedo (?:continuar|seguir)|\bnecesito (?:que|saber)
    \bnão (?:posso|consigo) continuar|\bpreciso (?:que|saber)
    \bnon posso (?:continuare|procedere)|\bho bisogno\b|не могу продолж
    \bkan (?:\w+ )?niet verder|\bnie mogę kontynuować|devam edemiyorum|không thể tiếp tục
    \b(?:уточни|подтверди|укажи)(?:те)?\b
    无法继续|请(?:告诉我(?![。！])|提供|确认)|続行できません|진행할 수 없
    ^(?!.*(?:れば|たら|なら)).*(?:教えて|指定して)ください
""")
_NOT_DONE = _words(r"""
    \b(?:haven.t|have not|not yet)\b(?! (?:committed|pushed))
    \b(?:nothing yet|changed nothing|no changes yet|made no changes)\b
    \b(?:before I|I would|I.d suggest)\b
    \b(?:me to|I|we|to) (?:proceed|go ahead)\b|\bare you sure
    \b(?:I|we|me to) (?:continue|carry on|go on|keep going)(?: with the (?:rest|remain).*)?\?
    \b(?:my|this|proposed|following) plan\b|\bI propose\b
    \b(?:me to|I) (?:retry|try again|try (?:a different|another)|work around)\b|\banyway\?
    \bcan.?(?:no)?t be undone
    \bnoch nicht|\bpas encore|\b(?:aún|todavía) no\b|\bainda não|\bnon ho ancora
    ещ[её] не|还没|尚未|まだ|아직
""")
_OFFERS = _words(r"""
    \b(?:want|like|need) me to\b|\b(?:shall|should|can) I\b
    \bwould (?:you like|it help)|^(?:do you )?want\b|^(?:ready for me|happy) to\b
    \bsoll ich|\bmöchte(?:st|n)|\bvoulez-vous|\bveux-tu|\bquieres|\bquer que|\bvuoi
    \b(?:zal ik|wil je|wilt u|czy mam|chcesz|vill du|ska jag|ister misin|có muốn|apakah anda ingin)
    хотите|хочете|需要我|要我|ましょうか|까요
""")
_WISHES = _words(r"\b(?:would you like|want me to)\b")
_DESCRIBES = _words(r"\b(?:is|are|been) \w\w+ed\b")
_OFFERS_WITHOUT_ASKING = _words(rf"""
    \b(?:tell me|let me know){_WHAT_NEXT}
    \blet me know if\b|\bif you(?:.d| would)? (?:want|like)\b.{{0,99}}\bI can\b|^I can also\b
    \bhappy to\b
""")
_MORE = _words(r"""
    \b(?:too|also|as well|else|next|other|more|same|further|deeper)\b
    \b(?:any of th[eo]se|explain|elaborate|walk (?:you )?through)\b
    \b(?:auch|aussi|autre chose|también|algo más|também|anche|также)\b|再|还|も|도\b
    \b(?:sonst|ook|też|także|också|thêm|juga|ещ[её]|також)\b|他に
""")
_CHOICE = _words(r"""
    \bor\b(?! (?:leave|keep (?:it|them)|stop|not|is (?:this|that|it)|are (?:you|we)|anything)\b)
    (?:^.{0,9}|[,:;—] ?)\b(?:which|what|how|where)\b|\b(?:oder|ou|oppure|albo|или)\b|还是|どちら
""")
"""An offer whose other branch is to leave things as they are needs no choice."""
_ASKS_FOR_NOTHING = _words(r"""
    \b(?:any(?:thing)? (?:else|other)|any questions)\b
    \b(?:makes? sense|work for you|(?:look|sound)s? good|what you had in mind|answers? your)\b
    ^(?:does|did) th\w+ help|^how does \w+ (?:look|sound)
    ^(?:how|what) (?:can|may) I (?:help|assist|do for)\b
""")
_NO_WORK = "look|check|search|notic|stopp|tri|need|want|fail|block"
_DONE = _words(rf"""
    \b(?:done|fixed|corrected|finished|complete|completed|pass|passes|passed)\b
    \b(?:ready|all set|now|(?:re)?wrote|made|(?:re)?built)\b
    (?:^|\bI(?:.ve| have)? )(?:set|split|put)\b
    (?:^|[.!:] |\b(?:I|I.ve|I have|ha(?:s|ve) been) )(?!{_NO_WORK})\w\w+ed\b
    \b(?:is|are) (?:add|updat|implement|remov|renam|resolv|committ|install|migrat|push|merg|sav)ed\b
    \b(?:fertig|behoben|fait|corrigé|listo|corregido|готово|исправил)\b|完成|已|完了|완료
    \b(?:erledigt|terminé|hecho|pronto|fatto|klaar|opgelost|gotowe|klart|xong|selesai)\b
    \b(?:j.ai|he|ho) (?!trouv|encontr|trov)\w+(?:é|[ai]do|[aiu]to)\b
    \b(?:\w+[iy]ł[ae]m|\w{{3,}}[ıiuü]ld[ıiuü])\b|しました|했습니다
""")
_HAS_QUESTIONS = _words(r"\b(?:questions?|need|unclear|confirm|decide|open|but)\b")


@frozen
class Closing:
    kind: FindingKind
    """QUESTION or OFFER."""
    quote: str


@frozen
class _Sentence:
    text: str
    bare: str
    """The text with its quotations blanked out."""
    in_list: bool
    lead: str
    """For an item of a list, the bare sentence above the list."""


def closing_of(answer: str) -> Closing | None:
    sentences = list(_sentences(answer[-_LAST_CHARACTERS:]))
    ending = _ending(sentences)
    reports = [each for each in sentences if _DONE.search(each.bare)]
    asking = [each for each in ending if _asks(each, ending, is_a_report=bool(reports))]
    if not asking:
        return None
    told = [each.bare for each in sentences if each not in asking]
    explains = len(told) >= _AN_EXPLANATION or any(map(_DESCRIBES.search, told))
    is_done = any(each not in asking for each in reports)
    is_done |= explains and all(_WISHES.search(each.bare) for each in asking)
    waits = any(_WAITS.search(each.bare) for each in ending)
    has_work_left = any(_NOT_DONE.search(each.bare) for each in ending)
    offers = all(_is_offer(it, is_done=is_done, has_work_left=has_work_left) for it in asking)
    first = next(each for each in ending if each in asking or _QUESTION_MARK.search(each.bare))
    quote = " ".join(each.text for each in ending[ending.index(first) :])
    return Closing(FindingKind.OFFER if offers and not waits else FindingKind.QUESTION, quote)


def _asks(sentence: _Sentence, ending: list[_Sentence], *, is_a_report: bool) -> bool:
    text, place = sentence.bare, ending.index(sentence)
    if not _QUESTION_MARK.search(text):
        return bool(_WAITS.search(text) or _OFFERS_WITHOUT_ASKING.search(text))
    lead = sentence.lead
    is_listed = lead.endswith(":") and _DONE.search(lead) and not _HAS_QUESTIONS.search(lead)
    if is_listed or (is_a_report and _SHOWS.search(text) and not _OFFERS.search(text)):
        # Text that was written, such as a dialog's or the entries of an FAQ.
        return False
    after = [each.bare for each in ending[place + 1 :] if not each.in_list]
    if after and _AN_ANSWER.search(after[0]):
        return False
    if not after or _TO_THE_PERSON.search(text) or any(map(_NOT_DONE.search, after)):
        return True
    # Any other question that prose follows is rhetorical, in a report or an explanation.
    return not (is_a_report or _EXPLAINS.search(text))


def _is_offer(sentence: _Sentence, *, is_done: bool, has_work_left: bool) -> bool:
    question = sentence.bare
    if not _QUESTION_MARK.search(question):
        return not _NOT_DONE.search(question)
    offers, more = _OFFERS.search(f"{question} {sentence.lead}"), _MORE.search(question)
    is_a_choice = _CHOICE.search(question)
    if offers and more and (is_done or not (has_work_left or is_a_choice)):
        return True
    if has_work_left:
        return False
    if _ASKS_FOR_NOTHING.search(question):
        return True
    if offers:
        return is_done and not is_a_choice
    return bool(more and is_done and len(question) < _SHORT)


def _ending(sentences: list[_Sentence]) -> list[_Sentence]:
    """The last few sentences, and the lists among them."""
    prose = [index for index, each in enumerate(sentences) if not each.in_list]
    return sentences[prose[-_LAST_SENTENCES:][0] :] if prose else sentences


def _sentences(answer: str) -> Iterator[_Sentence]:
    prose = _UP_TO_AN_EDIT.sub("", _CODE_BLOCK.sub("", answer))
    prose = _NOT_PROSE.sub("", _UP_TO_A_MENU.sub("", prose))
    lead = ""
    for line in _WRAP.sub(" ", prose).split("\n"):
        bare, start = _QUOTED.sub(lambda found: "_" * len(found[0]), line), 0
        item = _ITEM.match(line)
        ends = _SENTENCE_END.finditer(bare, item.end() if item else 0)
        for end in (*(found.end() for found in ends), len(line)):
            if text := line[start:end].strip():
                plain = bare[start:end].strip(" *")
                yield _Sentence(text, plain, item is not None, lead if item else "")
                lead = lead if item else plain
            start = end
