"""The colours of cells, in the book and in a report."""

#: One colour for each group of cells. The first eleven are the style's C0 to C10. Each later one
#: lies as far as it can from all before it in CIELAB space, so any two can share a border.
PALETTE = """
    #0072B2 #E69F00 #009E73 #CC79A7 #56B4E9 #D55E00 #F0E442 #777777 #332288 #882255 #999933
    #003300 #22EE66 #9966FF #FF0066 #DDCCBB #663300 #DD00AA #222233 #009900 #88DD99 #FF8877
    #FF88FF #AA0011 #446600 #DDBBFF #8855AA #AA6644 #88CC00 #00DDDD #005555 #3388FF #8800AA
    #FFBB77 #550011 #440044 #664444 #444477 #88AA99 #0055CC #FF3333 #332200 #FFAABB #FF55AA
    #0099AA #BBCC66 #8888CC #BB4455 #886600 #CC9977 #447755 #66BB55 #BB4488 #BB77DD #771177
    #444400 #994400 #AA99AA #BBBB00 #DD8844 #885577 #DD55EE #77DDFF #888855
""".split()  # noqa: SIM905
