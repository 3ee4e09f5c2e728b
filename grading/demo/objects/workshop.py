"""Tools and industrial machines."""

import math

from grading.demo.modelling.assembly import Body, Drive, hinge, slide
from grading.demo.modelling.finishes import (
    BLUE_CASTING,
    BRASS,
    CHROME,
    CONCRETE,
    CREAM,
    GRAPHITE,
    GREEN_CASTING,
    HAZARD,
    IRON,
    OAK,
    ORANGE,
    RED,
    RUBBER,
    STEEL,
    TEAL,
    nameplate,
)
from grading.demo.modelling.shapes import arc, ball, bar, block, disc, lathe, rod, slab, tube


def bench_vice() -> Body:
    base = Body("Base", 3.2)
    base.solid(OAK, block(250, 230, 26, bevel=3).at(20, 0, 13))
    base.solid(BLUE_CASTING, lathe([(84, 26), (84, 38), (72, 46)], bevel=3).at(x=20))
    base.trim(BLUE_CASTING, block(50, 38, 12, 3, corner=18).at(90, 0, 32).around(4).turned("Z", 45).at(x=20))
    base.trim(STEEL, slab(arc(10, 0, 300, 6), 9, 0.8).at(99, 0, 42).around(4).turned("Z", 45).at(x=20))

    body = base.carry("FixedJaw", 7.5, hinge("Z", (20, 0, 46), (-60, 60), drive=Drive(damping=3)))
    casting = [(-34, 48), (96, 48), (84, 76), (112, 104), (112, 140), (40, 140), (6, 194), (-34, 194)]
    body.solid(BLUE_CASTING, slab(casting, 76, bevel=7, corner=14).facing_front())
    cheek = slab([(0, 140), (30, 166), (24, 198), (0, 198)], 124, bevel=4, corner=8).facing_front()
    body.trim(BLUE_CASTING, cheek.at(x=-34), disc(68, 10, 3).at(20, 0, 51))
    body.solid(STEEL, block(9, 126, 26, 1).at(-38, 0, 186), block(62, 66, 12).at(80, 0, 144))
    body.trim(nameplate("No. 125"), block(76, 19, 3, 0.6).facing_front().at(32, -38, 104))

    jaw = body.carry("SlidingJaw", 4.1, slide("X", (-52, 0, 100), (-110, 0), stands=-48))
    casting = [(-104, 68), (-52, 68), (-52, 194), (-84, 194), (-108, 140)]
    jaw.solid(BLUE_CASTING, slab(casting, 76, bevel=7, corner=14).facing_front())
    jaw.trim(BLUE_CASTING, cheek.reflected().at(x=-52))
    jaw.solid(STEEL, block(9, 126, 26, 1).at(-48, 0, 186), block(250, 44, 42).at(70, 0, 98))

    lead_m = 0.012  # The jaw stands four whole turns open.
    turns = hinge("X", (-108, 0, 100), follows=(jaw, 2 * math.pi / lead_m))
    screw = jaw.carry("Screw", 0.7, turns)
    boss = lathe([(15, -44), (15, -10), (21, -8), (21, 0)], bevel=2)
    screw.solid(CHROME, boss.facing_right().at(-107, 0, 100))
    handle = rod((0, 0, -66), (0, 0, 66), 6) + ball(11).at(z=66).paired("Z")
    screw.trim(CHROME, handle.turned("X", 40).at(-136, 0, 100))
    return base


def pillar_drill() -> Body:
    frame = Body("Frame", 24)
    frame.solid(GREEN_CASTING, block(260, 400, 44, bevel=10, corner=40).at(0, -20, 22))
    frame.trim(STEEL, block(56, 200, 6).row(3, x=66).at(0, -90, 45))
    frame.trim(GREEN_CASTING, lathe([(62, 44), (58, 58), (40, 70), (38, 120)], bevel=4).at(y=110))
    frame.solid(STEEL, rod((0, 110, 100), (0, 110, 560), 28))
    frame.solid(GREEN_CASTING, block(124, 300, 140, bevel=16, corner=44).at(0, 10, 590))
    frame.solid(CREAM, block(168, 450, 64, bevel=22, corner=80).at(0, 72, 694))
    motor = [(40, 478), (66, 490), (66, 640), (50, 662)]
    frame.solid(GRAPHITE, lathe(motor, bevel=5).at(y=226))
    frame.trim(GRAPHITE, block(14, 5, 130, 1).at(69, 0, 565).around(14).at(y=226))
    frame.trim(nameplate("DRILL 16"), block(120, 30, 4).facing_right().at(62, 70, 625))
    frame.trim(GRAPHITE, block(48, 12, 84, bevel=4).at(0, -141, 592))
    frame.trim(RED, disc(15, 14, 3).facing_front().at(0, -150, 574))
    frame.trim(CREAM, disc(11, 10, 2).facing_front().at(0, -149, 612))

    table = frame.carry("Table", 4.5, slide("Z", (0, 110, 230), (-70, 50), drive=Drive(60_000, 1500)))
    table.trim(GREEN_CASTING, disc(44, 84, 5).at(0, 110, 230))
    table.solid(GREEN_CASTING, slab([(-110, 226), (76, 196), (76, 256), (-110, 256)], 48, 5).facing_right())
    table.solid(STEEL, lathe([(96, 250), (116, 258), (116, 274)], bevel=2).at(y=-80))
    table.trim(OAK, block(190, 80, 20).turned("Z", 12).at(0, -80, 284))
    table.trim(CHROME, tube([(40, 120, 230), (84, 120, 230), (84, 120, 180)], 6, bend=12))
    table.trim(RUBBER, ball(12).at(84, 120, 176))

    quill = frame.carry("Quill", 1.1, slide("Z", (0, -80, 520), (-60, 0), drive=Drive(4000, 120)))
    quill.solid(CHROME, disc(25, 110, 2).at(0, -80, 535))
    chuck = quill.carry("Chuck", 0.5, hinge("Z", (0, -80, 480), drive=Drive(damping=0.02, speed=360)))
    chuck.solid(IRON, lathe([(9, 414), (22, 432), (22, 468), (12, 472), (12, 480)], bevel=2).at(y=-80))
    chuck.trim(BRASS, lathe([(1, 356), (4.5, 361), (4.5, 416)], bevel=0).at(y=-80))

    feed = frame.carry("FeedLever", 0.6, hinge("X", (62, -40, 575), follows=(quill, -35)))
    feed.solid(GRAPHITE, lathe([(28, 1), (28, 30), (18, 42)], bevel=3).facing_right().at(62, -40, 575))
    for finish, spoke in ((CHROME, rod((0, 16, 22), (0, 128, 58), 5.5)), (RED, ball(17).at(0, 134, 60))):
        feed.trim(finish, spoke.around(3).turned("Z", 40).facing_right().at(*feed.origin))
    return frame


def gripper() -> Body:
    """Each finger is a parallelogram, so its pad stays upright. One hinge is driven and five mimic it."""
    palm = Body("Palm", 0.62)
    palm.solid(STEEL, lathe([(42, 0), (42, 8), (33, 10), (33, 18)]))
    palm.trim(GRAPHITE, disc(2.8, 3, 0.5).at(37.5, 0, 9).around(8))
    palm.trim(TEAL, disc(35, 5).at(z=19))
    housing = [(-32, 21), (32, 21), (45, 56), (41, 76), (20, 92), (-20, 92), (-41, 76), (-45, 56)]
    palm.solid(GRAPHITE, slab(housing, 46, bevel=5, corner=8).facing_front())
    palm.trim(nameplate("GRIP 85"), block(44, 11, 2, 0.4).facing_front().at(0, -23, 42))

    plate = block(70, 13, 4, 0.8, corner=7).facing_front().turned("Y", -57)
    plates = plate.at(15.5, 26, 24).paired("Y")
    pin = disc(3.6, 59, 0.7).facing_front()
    pins = pin + pin.at(31, 0, 48)
    root = slab([(36, 126), (64, 104), (73, 116), (54, 144), (36, 144)], 44, bevel=2, corner=5)
    tip = slab([(38, 140), (55, 140), (46, 188), (38, 188)], 26, corner=3)

    right = palm.carry("RightKnuckle", 0.04, hinge("Y", (33, 0, 66), (-36, 12), drive=Drive(20, 0.5)))
    left = palm.carry("LeftKnuckle", 0.04, hinge("Y", (-33, 0, 66), (-12, 36), follows=(right, -1)))
    for side, knuckle, sign, degrees in (("Right", right, 1, 0), ("Left", left, -1, 180)):
        link = palm.carry(f"{side}Link", 0.03, hinge("Y", (13 * sign, 0, 82), follows=(right, sign)))
        for body, finish in ((knuckle, ORANGE), (link, STEEL)):
            body.solid(finish, plates.turned("Z", degrees).at(*body.origin))
            body.trim(CHROME, pins.turned("Z", degrees).at(*body.origin))
        finger = knuckle.carry(f"{side}Finger", 0.06, hinge("Y", (64 * sign, 0, 114), follows=(right, -sign)))
        finger.solid(GRAPHITE, (root + tip).facing_front().turned("Z", degrees))
        finger.solid(TEAL, block(4, 24, 40, 1).at(36 * sign, 0, 167))
    return palm


def pumpjack() -> Body:
    """Frame, crank, pitman and walking beam are a closed four-bar linkage."""
    frame = Body("Frame", 5200)
    frame.solid(CONCRETE, block(6200, 1900, 200, bevel=24).at(-100, 0, 100))
    frame.trim(IRON, block(4300, 150, 160, 4).at(650, 480, 280).paired("Y"))
    frame.solid(TEAL, bar((620, 480, 340), (60, 150, 2860), 110, 110, 4).paired("XY"))
    for height, x, y in ((1150, 440, 374), (2000, 251, 263)):
        frame.trim(TEAL, block(2 * x, 50, 70, 4).at(0, y, height).paired("Y"))
        frame.trim(TEAL, block(50, 2 * y, 70, 4).at(x, 0, height).paired())
    frame.trim(TEAL, bar((-440, 374, 1150), (251, 263, 2000), 50, 40, 4).paired("Y"))
    frame.trim(TEAL, block(340, 440, 110, 4).at(z=2870))
    gearbox = slab([(1350, 340), (2250, 340), (2150, 1450), (1800, 1620), (1450, 1450)], 560, 24, corner=120)
    frame.solid(TEAL, gearbox.facing_front())
    frame.trim(GRAPHITE, disc(190, 520, 24).facing_front().at(2600, 0, 550))
    frame.trim(HAZARD, block(2000, 50, 220, 4).at(1850, 880, 440).paired("Y"))
    frame.trim(IRON, block(60, 60, 360, 4).row(3, x=900).at(1850, 830, 380).paired("Y"))
    wellhead = [(190, 200), (190, 270), (100, 280), (100, 520), (160, 530), (160, 600), (60, 620), (60, 860)]
    frame.trim(RED, lathe(wellhead, 4).at(x=-2560))
    frame.trim(RED, tube([(-2560, 0, 420), (-2560, -620, 420), (-2560, -620, 200)], 55, 140))
    frame.trim(CHROME, rod((-2560, 0, 860), (-2560, 0, 2900), 20))

    crank = frame.carry("Crank", 900, hinge("Y", (1800, 0, 1300), drive=Drive(damping=60_000, speed=45)))
    weight = slab([(330, -130), *arc(860, -34, 34, 7), (330, 130)], 130, 4).facing_front()
    crank.solid(ORANGE, weight.at(1800, 400, 1300).paired("Y"))
    crank.trim(IRON, block(900, 240, 110, 4, corner=110).facing_front().at(2110, 410, 1300).paired("Y"))
    crank.trim(STEEL, disc(70, 980, 4).facing_front().at(1800, 0, 1300))

    beam = frame.carry("WalkingBeam", 1100, hinge("Y", (0, 0, 3000), (-25, 25)))
    beam.solid(TEAL, block(4100, 70, 320, 4).at(-50, 0, 3200))
    beam.trim(TEAL, block(4100, 240, 40, 4).row(2, z=320).at(-50, 0, 3200))
    beam.trim(STEEL, disc(90, 500, 4).facing_front().at(z=3000))
    beam.trim(nameplate("WELL 7"), block(1000, 250, 10).facing_front().at(-600, -38, 3200))
    horsehead = slab([(-1850, 380), *arc(2540, 162, 200, 9), (-2200, -800), (-1850, 0)], 300, 4)
    beam.solid(ORANGE, horsehead.facing_front().at(z=3000))

    pitman = crank.carry("Pitman", 180, hinge("Y", (2250, 0, 1300)))
    pitman.solid(CREAM, bar((2250, 540, 1300), (1850, 540, 2960), 90, 60, 4).paired("Y"))
    pitman.trim(CREAM, block(150, 1180, 130, 4).at(1850, 0, 2960))
    pitman.trim(STEEL, disc(85, 150, 4).facing_front().at(2250, 520, 1300).paired("Y"))
    pitman.closes = beam, hinge("Y", (1850, 0, 2960))
    return frame
