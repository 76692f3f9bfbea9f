import pytest

from stepwell.course.files.class_lists.reader import read_class_list
from stepwell.course.names import searchable, sort_key
from stepwell.errors import InputError

IDS = [("007", "", []), ("7", "", []), ("s3", "", [])]
NAMED = [("s1", "Ada Lovelace", []), ("s2", "José Núñez", [])]
GROUPED = [("s1", "Ada Lovelace", []), ("s2", "José Núñez", ["Lab A", "Tue"])]
MAILED = [("ada@x.edu", "Ada Lovelace", []), ("jo@x.edu", "Núñez, José", [])]


def read(text):
    return [(one.id, one.name, one.groups) for one in read_class_list(text, [])]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("007\n7\ns3", IDS),
        ("\ufeff 007 \r\n\r\n7\u00a0\r\ns3\r\n7\r\n", IDS),
        ("Student ID\n007\n7\ns3\n", IDS),
        ("Class list, spring\n\nNr\n007\n7\ns3\nTotal", IDS),
        ("007, 7, s3", IDS),
        ("007 7 s3", IDS),
        ("1. 007\n2. 7\n3. s3", IDS),
        ("Ann\nbob\ncy\nsum", [(one, "", []) for one in ("Ann", "bob", "cy", "sum")]),
        ("Ada Lovelace\nBo Li\nCy Young", [(one, "", []) for one in ("Ada Lovelace", "Bo Li", "Cy Young")]),
        ("Student 1\nStudent 2", [("Student 1", "", []), ("Student 2", "", [])]),
        ("s1, Ada Lovelace", NAMED[:1]),
        ("s1 Ada Lovelace\ns2 José Núñez", NAMED),
        ("Ada Lovelace\ts1\nJosé Núñez\ts2", NAMED),
        ("Matrikelnummer;Nachname;Vorname\ns1;Lovelace;Ada\ns2;Núñez;José", NAMED),
        ("| id | name |\n|---|---|\n| s1 | Ada Lovelace |\n| s2 | José Núñez |", NAMED),
        ("s1\tAda Lovelace\ns2\tJosé Núñez\tLab A, Tue", GROUPED),
        ("s1, Ada Lovelace\ns2, José Núñez, Lab A; Tue", GROUPED),
        ("id,name,groups\ns1,Ada Lovelace\ns2,José Núñez,Lab A,Tue", GROUPED),
        ("Term 2\n\nName;Group;ID\nAda Lovelace;;s1\nJosé Núñez;Lab A;s2\nJosé Núñez;Tue;s2", GROUPED),
        (
            'First name,Last name,ID number,Username,Groups\nAda,Lovelace,,s1,No groups\nJosé,Núñez,9,s2,"Lab A, Tue"',
            GROUPED,
        ),
        ("Student,ID,Section,Quiz\n  Points Possible,,,10\nAda Lovelace,s1,,9\nJosé Núñez,s2,Lab A; Tue,8", GROUPED),
        ("s1,A\ns2,B\ns3,A", [("s1", "", ["A"]), ("s2", "", ["B"]), ("s3", "", ["A"])]),
        ('Ada Lovelace <ada@x.edu>; "Núñez, José" <jo@x.edu>', MAILED),
        ("Learner,Name\n'=1+1,'@Ada", [("=1+1", "@Ada", [])]),
    ],
)
def test_a_list_is_read_as_people_paste_it(text, expected):
    assert read(text) == expected


def test_what_is_left_out_is_noted():
    notes = []
    read_class_list("Spring\nid,name,phone\ns1,Ada,555\ns1,Ada,555\nTotal,,", notes)
    assert notes == [
        "Skipped 1 row above the header, starting with 'Spring'.",
        "Skipped 1 row with no learner, starting with 'Total'.",
        "Took the ids from the column 'id'.",
        "Did not use 1 column: 'phone'.",
        "Merged 1 row with an earlier one of the same id.",
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (" \n", "has no learner"),
        ("id,name", "has no learner"),
        ("id,name\ns1,Ada\n,Bo", r"Row 3 \('Bo'\) has no id"),
        ("s1,Ada\ns1,Bo", "Row 2 gives the id 's1' to 'Bo', and an earlier row to 'Ada'"),
        ("2.02401E+11\tAda", "which a spreadsheet has rounded"),
        ("First name,Last name\nAda,Lovelace", "no column of ids"),
        ("id,name\ns1,Lovelace, Ada", "'Ada' lies beyond the last heading"),
        ('s1,"Ada\ns2,Bo', "never closes"),
    ],
)
def test_a_list_that_would_be_misread_is_refused(text, message):
    with pytest.raises(InputError, match=message):
        read(text)


def test_names_are_searched_and_sorted_as_a_reader_would():
    assert searchable("JOSÉ Straße Łukasz") == "jose strasse lukasz"
    names = ["Åsa", "bo", "Émile", "s2", "S10", "Zoë"]
    assert sorted(set(names), key=sort_key) == names
