"""The table of cases for the rules of layout. In each text a slash between spaces ends a row."""

SALES = "region,amount / East,10 / West,20"
THREE = "region,amount / East,10 / West,20 / North,5"
BANK = "Date,Text,Amount / 2024-01-02,Shop,5 / 2024-01-03,Fee,6"
STAFF = "name,city / Al,Oslo / Bo,Rome"
UNNAMED = "column_1,column_2"

# These give the second text, or themselves where there is none.
READ = {
    "no header: numbers": ("1,2 / 3,4", f"{UNNAMED} / 1,2 / 3,4"),
    "no header: one row": ("1,2", f"{UNNAMED} / 1,2"),
    "no header: one column": ("5 / 6", "column_1 / 5 / 6"),
    "no header: label and number": ("East,10 / West,20", f"{UNNAMED} / East,10 / West,20"),
    "no header: dates": ("2024-01-02,a / 2024-01-03,b", f"{UNNAMED} / 2024-01-02,a / 2024-01-03,b"),
    "no header: years of birth": ("Al,1985 / Bo,1990", f"{UNNAMED} / Al,1985 / Bo,1990"),
    "no header: addresses": ("Al,al@x.org / Bo,bo@y.org", f"{UNNAMED} / Al,al@x.org / Bo,bo@y.org"),
    "no header: ids": ("A-001,red / A-002,blue", f"{UNNAMED} / A-001,red / A-002,blue"),
    "no header: a value recurs": ("Al,Oslo / Bo,Oslo", f"{UNNAMED} / Al,Oslo / Bo,Oslo"),
    "no header: no value first": ("1,NA / 2,5", f"{UNNAMED} / 1, / 2,5"),
    "no header: below a title": ("Readings /  / 1,2 / 3,4", f"{UNNAMED} / 1,2 / 3,4"),
    "no header: times": ("1:00:00,5 / 10:00:00,6", f"{UNNAMED} / 01:00:00,5 / 10:00:00,6"),
    "header: years": ("region,2023,2024 / East,10,12 / West,20,22",),
    "header: only years": ("2023,2024 / 10,12 / 20,22",),
    "header: dates": ("region,2024-01-31,2024-02-29 / East,10,12",),
    "header: numbers after a name": ("day,10,20 / 2024-01-01,1,2 / 2024-01-02,3,4",),
    "header: all text": (STAFF,),
    "header: a name is a value too": ("name,description / id,the key / name,what it is called",),
    "title: over one year": (
        "Budget /  / item,owner,2024 / Rent,Ann,900",
        "item,owner,2024 / Rent,Ann,900",
    ),
    "title: with no gap": (
        "Budget,, / item,owner,2024 / Rent,Ann,900",
        "item,owner,2024 / Rent,Ann,900",
    ),
    "title: over one column": ("Readings /  / value / 1 / 2", "value / 1 / 2"),
    "details: apart": (f"Account,12345 / Period,January /  / {BANK}", BANK),
    "details: with no gap": (f"Account,12345, / Currency,EUR, / {BANK}", BANK),
    "details: as wide as the table": (f"Account:,123 / Year:,2024 /  / {SALES}", SALES),
    "comments: above": (f"# made by hand / # Source: a, b / {SALES}", SALES),
    "comments: among the rows": ("region,amount / East,10 / # checked / West,20 / # end", SALES),
    "comments: colours are data": ("colour,uses / #ff0000,3 / #00ff00, / #0000ff,1",),
    "underline": ("region,amount / ------,------ / East,10 / West,20", SALES),
    "two rows: groups over full names": (
        "Who,,Sum, / id,name,net,tax / 1,a,2,3",
        "id,name,net,tax / 1,a,2,3",
    ),
    "two rows: joined": (
        ",Q1,,Q2, / region,Sales,Units,Sales,Units / East,1,2,3,4",
        "region,Q1 Sales,Q1 Units,Q2 Sales,Q2 Units / East,1,2,3,4",
    ),
    "two rows: a name over both": (
        "region,Sales,,Cost, / ,2023,2024,2023,2024 / East,1,2,3,4",
        "region,Sales 2023,Sales 2024,Cost 2023,Cost 2024 / East,1,2,3,4",
    ),
    "two rows: repeated groups": (
        "id,Sales,Sales / id,net,tax / 1,2,3",
        "id,net,tax / 1,2,3",
    ),
    "two rows: years below a repeated name": (
        ",Sales,Sales / region,2023,2024 / East,1,2",
        "region,2023,2024 / East,1,2",
    ),
    "two rows: units": ("region,amount / ,kg / East,10 / West,20", SALES),
    "total: under each label": (f"{THREE} / Total,35", THREE),
    "total: German": (f"{THREE} / Gesamtsumme,35", THREE),
    "total: French": (f"{THREE} / Total général,35", THREE),
    "total: Russian": (f"{THREE} / ИТОГО:,35", THREE),
    "total: Japanese": (f"{THREE} / 合計,35", THREE),
    "total: without a label": (f"{THREE} / ,35", THREE),
    "total: apart": (f"{THREE} /  / Grand Total,35", THREE),
    "total: in the column of dates": (f"{BANK} / Total,,11", BANK),
    "total: in the second column": (f"{BANK} / ,Sum,11", BANK),
    "total: first": ("region,amount / Total,30 / East,10 / West,20", SALES),
    "total: beside an average": (
        "k,n,price / a,1,4 / b,2,6 / Total,3,5",
        "k,n,price / a,1,4 / b,2,6",
    ),
    "total: rounded": ("k,n / a,1.2 / b,2.1 / Total,3", "k,n / a,1.2 / b,2.1"),
    "total: then an average": (f"{SALES} / Total,30 / Average,15", SALES),
    "subtotals: by name": (
        "region,amount / East,1 / East,2 / East Total,3 / West,5 / West Total,5 / Grand Total,8",
        "region,amount / East,1 / East,2 / West,5",
    ),
    "subtotals: not for a lone row": (
        "region,amount / North,7 / East,1 / East,2 / East Total,3 / Total,10",
        "region,amount / North,7 / East,1 / East,2",
    ),
    "subtotals: without labels": (
        "k,n / a,1 / b,2 / ,3 / c,4 / d,5 / ,9 / ,12",
        "k,n / a,1 / b,2 / c,4 / d,5",
    ),
    "subtotals: an invoice": (
        "item,price / a,10 / b,20 / Subtotal,30 / VAT,6 / Total,36",
        "item,price / a,10 / b,20 / VAT,6",
    ),
    "total: of all": (f"{THREE} / All regions,35", THREE),
    "subtotals: under the name of their group": (
        "region,city,n / East,a,10 / East,b,20 / East,,30 / West,c,5 / West,d,6 / West,,11",
        "region,city,n / East,a,10 / East,b,20 / West,c,5 / West,d,6",
    ),
    "no total: a firm with an id": ("id,firm,n / 1,Elm,10 / 2,Oak,20 / 3,Total,30 / 4,Ash,5",),
    "subtotals: below headings": (
        "name,day,n / Ann,, / ,2024-01-02,10 / ,2024-01-03,15 / Total for Ann,,25 / Bob,,"
        " / ,2024-01-04,7 / Total for Bob,,7 / TOTAL,,32",
        "name,day,n / Ann,, / ,2024-01-02,10 / ,2024-01-03,15 / Bob,, / ,2024-01-04,7",
    ),
    "subtotals: with stars": (
        "k,text,n / 40,a,1 / 40,b,2 / * 40,,3 / 50,c,7 / 50,d,8 / * 50,,15 / **,,18",
        "k,text,n / 40,a,1 / 40,b,2 / 50,c,7 / 50,d,8",
    ),
    "no total: a dish": ("dish,n / Tea,1 / Rice,2 / Dim Sum,3",),
    "no total: a product with its own key": (
        "sku,item,n / a,Tea,1 / b,Rice,1 / c,Colgate Total,2",
    ),
    "no total: one blank label by chance": ("k,n / a,1 / b,1 / ,2 / c,5 / d,1",),
    "no footer: an account": ("account,n / Cash,100 / Loans,250 / Opening Balance Equity,120",),
    "no footer: a payment": (f"{BANK} / 2024-01-04,Final balance payment,120",),
    "footer: balances on each page": (
        "Date,Text,Amount / ,Balance brought forward,1 / 2024-01-02,Shop,5"
        " / ,Balance carried forward,6 / ,Balance brought forward,6 / 2024-01-03,Fee,6"
        " / ,Closing balance at 31 January,12",
        BANK,
    ),
    "no total: a firm": ("firm,amount / Elm,20 / Total,7 / Oak,30",),
    "no total: a firm comes last": ("firm,amount / Elm,20 / Oak,30 / Total Energies,7",),
    "no total: a sum by chance": ("firm,amount / Elm,20 / Oak,30 / Ash,50",),
    "no total: a refund": (
        "day,text,n / 2024-01-02,Order,5 / 2024-01-02,Total refund,5 / 2024-01-03,Fee,1",
    ),
    "no total: a label is missing": ("k,n / a,1 / b,2 / ,7",),
    "a firm and a total": (
        "firm,n / Elm,20 / Total,7 / Oak,30 / Total,57",
        "firm,n / Elm,20 / Total,7 / Oak,30",
    ),
    "footer: a balance": (f"{BANK} /  / Closing balance,111", BANK),
    "footer: balances at both ends": (
        "Date,Text,Amount / ,Opening balance,100 / 2024-01-02,Shop,5 / 2024-01-03,Fee,6"
        " / ,Closing balance,111",
        BANK,
    ),
    "footer: exported": (f"{SALES} / Exported by Finance on 2024-02-01", SALES),
    "footer: below text": (f"{STAFF} /  / Exported by Finance", STAFF),
    "footer: wider": (
        "region,amount, / East,10, / West,20, / ,, / Prepared by,Finance,Internal",
        SALES,
    ),
    "footer: a legend": (f"{SALES} /  / Legend: / A,Active / I,Inactive", SALES),
    "footer: a footnote": (f"{SALES} / * preliminary,", SALES),
    "footer: a count": (f"{SALES} /  / (2 rows)", SALES),
    "no footer: a value is missing": (f"{SALES} / North,",),
    "no footer: after a blank row": ("region,amount / East,10 /  / West,20", SALES),
    "no footer: a colon in a title": (
        "film,year / Up,2009 / Alien,1979 / Rogue One: A Story,2016",
    ),
    "note: beside a row": ("region,amount,, / East,10,,check this / West,20,,", SALES),
    "note: beside the header": ("region,amount,,Note: in euros / East,10,, / West,20,,", SALES),
    "note: with no gap": ("region,amount, / East,10,check this / West,20,", SALES),
    "no note: a column after a gap": ("region,,amount / East,,10 / West,,20", SALES),
    "joined: the header again": ("region,amount / East,10 / region,amount / West,20", SALES),
    "joined: all text": ("name,city / Al,Oslo / \ufeffname,city / Bo,Rome", STAFF),
    "joined: with titles and totals": (
        "Sales, / region,amount / East,10 / Total,10 / Sales, / region,amount / West,20 / Total,20",
        SALES,
    ),
}

# These are refused. The hint has each text that is given, and its options give the table beside it.
REFUSED = {
    "a total that does not add up": (
        f"{SALES} / Total,31",
        [
            ("totals to drop", {"totals": "drop"}, SALES),
            ("keep", {"totals": "keep"}, f"{SALES} / Total,31"),
        ],
    ),
    "a group's total that does not add up": (
        f"{SALES} / Europe Total,31",
        [("totals to drop", {"totals": "drop"}, SALES)],
    ),
    "a subtotal that does not add up": (
        "region,amount / East,10 / Subtotal,11 / West,20",
        [("totals to drop", {"totals": "drop"}, SALES)],
    ),
    "a lone word below a gap": (
        f"{SALES} /  / Finance,",
        [
            ("skip_footer to 1", {"skip_footer": 1}, SALES),
            ("to 0", {"skip_footer": 0}, f"{SALES} / Finance,"),
        ],
    ),
    "a second table": (
        f"{SALES} /  / product,units / Tea,1 / Rice,2",
        [("skip_footer to 3", {"skip_footer": 3}, SALES)],
    ),
    "a second, wider table": (
        "region,amount, / East,10, / West,20, / ,, / id,product,units / 1,Tea,3",
        [
            ("skip to 4", {"skip": 4}, "id,product,units / 1,Tea,3"),
            ("skip_footer", {"skip_footer": 2}, SALES),
        ],
    ),
    "a second table of text": (
        "name,city,,, / Al,Oslo,,, / ,,,, / Gifts,,,,"
        " / name,gift,from,kept,note / Al,pen,Bo,yes,blue",
        [("skip_footer to 3", {"skip_footer": 3}, "name,city / Al,Oslo")],
    ),
    "two full rows of names": (
        "Place,Money / region,amount / East,10 / West,20",
        [
            (
                "header_rows to 2",
                {"header_rows": 2},
                "Place region,Money amount / East,10 / West,20",
            ),
            ("skip to 1", {"skip": 1}, SALES),
            ("to 1", {"header_rows": 1}, f"Place,Money / {SALES}"),
        ],
    ),
    "years over years": (
        "country,2021,2022 / FR,2019,2020",
        [("header to true", {"header": True}, "country,2021,2022 / FR,2019,2020")],
    ),
    "columns that are counted": (
        "region,1,2,3 / East,10,20,15",
        [
            ("header to true", {"header": True}, "region,1,2,3 / East,10,20,15"),
            (
                "false",
                {"header": False},
                f"{UNNAMED},column_3,column_4 / region,1,2,3 / East,10,20,15",
            ),
        ],
    ),
    "the header again, in another order": (
        f"{SALES} / amount,region / 5,North",
        [("all_rows", {"all_rows": True}, f"{SALES} / amount,region / 5,North")],
    ),
}
