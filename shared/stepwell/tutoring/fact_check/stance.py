"""Whether a text asserts a statement, or only quotes it: to call it wrong, to ask about it, or as part of a phrase."""

import re

from stepwell.tutoring.fact_check.statements import BECOMES, IS, IS_NOT, Statement

DOUBT = re.compile(
    r"\?|\b(?:but|however|though|although|actually|instead|mistakes?|errors?|slip|wrong|incorrect|not|almost|close"
    r"|again|(?:re-?|double-)?check|revisit|review|re-?(?:think|examine|consider|calculate)|(?:closer"
    r"|another) look)\b|n't\b(?! (?:stop|give up|worry|forget))"
)
_CLAUSE = re.compile(r"[;:]| - |, (?:so|but|and|then|since|because)\b|\b(?:since|because|given that|now that|but|so)\b")
_ASKED = re.compile(
    r"(?:^|, )\W*(?:is|does|do|did|are|was|would|could|can|should|will|which)\b(?!.*\b(?:see|notice|remember|know"
    r"|recall"
    r"|agree|fact|use|using)\b)[^,]*$|\b(?:whether|(?:check|see|test|verify|decide) if|you (?:think|sure|say"
    r"|write)|(?:how|why) "
    r"(?:did )?you (?:g[eo]t|f[io]u?nd|wr[io]te|decided?|arrived?|work\w*|calculated?))\b[^,]*$"
)
_DISOWNED = re.compile(
    r"(?:\b(?:not|never|instead of|rather than|(?:not|n't) (?:true|correct|right|the case|mean)(?: that| to say)?"
    r"|(?:wrong|false|incorrect) (?:that|to \w+(?: that)?)|(?:mistake|error|slip)\b[\w ']{0,20} (?:in"
    r"|when you \w+|\w+ing"
    r"|to (?:say|write|think))(?: that)?|(?:incorrectly|mistakenly|wrongly) \w+(?: that)?|(?:n't|not) (?:say|write))"
    r"|true or false[:,?]?|wrong with)[ \"']*$"
)
_CALLED_WRONG = re.compile(
    r"(?:[a-z ]{0,20}?)[\"')]*(?:[,;] | - | )(?:(?:but|and|which|that|this|it) )*(?:(?:is|was|'s|that's|it's"
    r"|seems|looks|would be|has) "
    r"(?:a |an |where the |the )?(?:common |small )?(?:wrong|false|incorrect|mistake|error|slip|off|not (?:quite "
    r"|a )?(?:right|correct|true))"
    r"|(?:isn't|wasn't|can(?:no|')t be|doesn't (?:look|seem)) (?:quite )?(?:right|correct|true)|does(?:n't"
    r"| not) (?:hold|work|add up)"
    r"|needs (?:another|a second) look)"
)
_QUESTIONED = re.compile(r"\W*(?:is|does|was|are you sure|true or false)\b(?: (?:that|this|it)\b[^.]*| about that)?\?")
_INVITED = re.compile(
    r"\b(?:look(?: again)? at|(?:re-?|double-)?check|revisit|re-?examine)(?: (?:the|this|your)(?: \w+){1,2}(?:,"
    r"| of)?)?[ \"']*$"
)
_QUOTED = re.compile(
    r"\b(?:you(?:'ve| have)? (?:wrote|written|said|say|got|had|put|found|calculated|computed|claimed|stated"
    r"|thought|used"
    r"|did|mentioned|concluded|set up|worked out)|(?:student|friend|classmate|someone|he|she) (?:says|said|wrote"
    r"|writes|claims|thinks))"
    r"\b:?(?:(?!\b(?:should|must|but|so|actually|really)\b)[^;:,]){0,30}$"
    r"|\byour (?:\w+ )?(?:equation|calculation|step|work(?:ing)?|line|claim|statement)(?: of| that| says"
    r"| was)?[ \"'(]*$"
)
_ENDORSED = re.compile(
    r"(?<!not )(?<!n't )\b(?:correctly|rightly|(?:is|'s|are|'re|was) (?:right|correct)|good|great|well done)\b"
)
_PART_OF_PHRASE = re.compile(
    r"(?<!value )(?<!result )(?<!answer )(?<!total )(?<!product )(?<!sum )(?<!that )\b(?:of|in|for|to|from|by"
    r"|with|on|after"
    r"|before|than|into|over|at|as) (?:the )?$|\b(?:of|between|add\w*|multiply\w*|both) [^a-z=≐]+ and $"
)
_OPERAND_BEFORE = re.compile(
    r"\b(?:times|plus|minus|twice|root|mod|percent of)\W*$|(?:%|\d/\d+) of (?:\w+ )?$|[\\_{]\w*\W?$"
)
_OPERAND_AFTER = re.compile(
    r" ?(?:[{_\\\d]|\.\.\. ?[-+*]|(?:[a-z]+ )?(?:(?:more|less|fewer|greater|bigger|smaller|larger|higher"
    r"|lower) than|away|short|too|off"
    r"|times (?:the|as|\w+er|what|that|your|more|less)|(?:plus|minus|divided by|multiplied by) )"
    r"|(?:tens|ones|hundreds|thousands|tenths|hundredths|\w+ths|thirds|halves|digits?|steps?|groups|pairs"
    r"|of (?:what|your|an?))\b)"
)


def is_asserted(statement: Statement) -> bool:
    """Return whether the text puts the statement forward as true. To build a question on it is to do that."""
    before, after = statement.before, statement.after
    clause = _CLAUSE.split(before)[-1]
    is_question = after.rstrip("\"') ").endswith("?")
    if (
        _DISOWNED.search(before)
        or _CALLED_WRONG.match(after)
        or (not after.strip(".!\"' ") and _CALLED_WRONG.match(f" {statement.rest}"))
    ):
        return False
    if _ASKED.search(clause) and (is_question or re.search(r"\b(?:whether|if|how)\b", clause)):
        return False
    if is_question and not clause.strip("\"' ") and re.fullmatch(r"[a-z \"']*\?", after):
        return False
    if _QUESTIONED.match(after if is_question else statement.rest):
        return False
    if _ENDORSED.search(f"{clause} {_CLAUSE.split(after)[0]}") or re.match(r"[a-z ]*,? not -?\d", after):
        return True
    if _INVITED.search(before):
        return False
    following = re.sub(r"\b(?:what|now|next)\b[^.]*\?", "", f"{after} {statement.rest}")
    return not (_QUOTED.search(before) and DOUBT.search(following))


def is_whole(statement: Statement) -> bool:
    """Return whether its sides are all that is compared. In "the numerator of 3/4 is 3", the left one is not."""
    is_share = statement.after.startswith(" of ") and re.search(r"[/%]|^0?\.", statement.right[-1].text)
    if statement.is_last and (is_share or _OPERAND_AFTER.match(statement.after)):
        return False
    is_verb = statement.relation in (IS, IS_NOT, BECOMES, "≈")
    return not statement.is_first or not (
        _OPERAND_BEFORE.search(statement.before) or (is_verb and _PART_OF_PHRASE.search(statement.before))
    )
