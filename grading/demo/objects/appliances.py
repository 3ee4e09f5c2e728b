"""Machines of the kitchen and the living room."""

from grading.demo.modelling.assembly import Body, Drive, hinge, slide
from grading.demo.modelling.finishes import (
    BRASS,
    CHROME,
    CREAM,
    DIAL,
    GRAPHITE,
    IRON,
    MINT,
    NAVY,
    ORANGE,
    RED,
    RUBBER,
    SMOKED_GLASS,
    STEEL,
    TEAL,
    VINYL,
    WALNUT,
    nameplate,
)
from grading.demo.modelling.shapes import ball, block, disc, lathe, rod, shell, slab, tray, tube


def fridge() -> Body:
    cabinet = Body("Cabinet", 42)
    cabinet.trim(MINT, shell(640, 1300, 560, 40, bevel=14, corner=90).facing_front().at(z=710))
    cabinet.unseen(tray(640, 1300, 560, 40).facing_front().at(z=710))
    cabinet.trim(CREAM, shell(570, 1230, 500, 16, bevel=4, corner=56).facing_front().at(0, -32, 710))
    cabinet.solid(CREAM, block(550, 480, 44).at(0, -40, 980))
    cabinet.solid(STEEL, block(540, 420, 10).row(2, z=240).at(0, -20, 560))
    cabinet.trim(TEAL, shell(500, 400, 170, 8, bevel=3, corner=30).at(0, -50, 215))
    bottle = lathe([(38, 0), (38, 130), (14, 185), (14, 225)], bevel=10)
    cabinet.trim(ORANGE, bottle.row(2, x=95).at(140, -160, 685), disc(55, 110, 8).at(160, -150, 500))
    cabinet.trim(CHROME, lathe([(18, 0), (30, 70)], bevel=3).at(240, 210).paired("XY"))

    handle = tube([(255, -352, -100), (255, -404, -90), (255, -404, 90), (255, -352, 100)], 13, bend=30)
    doors = (("Door", 9.5, 518, 916, 820, -38), ("FreezerDoor", 4.2, 1172, 376, 1130, 0))
    for name, mass_kg, middle, height, grip, stands in doors:
        door = cabinet.carry(name, mass_kg, hinge("Z", (-320, -290, middle), (-115, 0), stands=stands))
        door.solid(MINT, block(640, height, 70, bevel=28, corner=80).facing_front().at(0, -325, middle))
        door.trim(CREAM, block(560, height - 80, 12, 4, corner=50).facing_front().at(0, -289, middle))
        door.trim(CHROME, handle.at(z=grip))
    door.trim(nameplate("P O L A R"), block(220, 55, 6).facing_front().at(0, -361, 1240))
    return cabinet


def range_cooker() -> Body:
    case = Body("Case", 58)
    case.solid(NAVY, tray(760, 500, 580, 36).facing_front().at(z=500))
    case.solid(NAVY, block(760, 590, 120, bevel=5).at(0, -5, 810))
    case.solid(NAVY, block(24, 580, 180).at(368, 0, 160).paired())
    case.trim(IRON, shell(690, 430, 530, 6, bevel=2, corner=10).facing_front().at(0, -22, 500))
    case.trim(STEEL, block(670, 460, 8).row(2, z=130).at(z=500), block(760, 24, 80, 6).at(0, 282, 925))
    case.solid(STEEL, block(784, 620, 24, bevel=6).at(0, -8, 880))
    case.trim(BRASS, lathe([(24, 0), (16, 20), (26, 72)], bevel=3).at(345, 250).paired("XY"))
    support = slab([(40, 28), (112, 28), (112, 0), (126, 0), (126, 42), (40, 42)], 12).facing_front()
    burner = support.around(4).turned("Z", 45) + lathe([(92, 0), (86, 6)]) + disc(36, 8, 2).at(z=24)
    case.trim(IRON, burner.at(190, 140).paired("XY").at(0, -16, 892))
    case.trim(BRASS, disc(46, 16).at(190, 140).paired("XY").at(0, -16, 905))
    case.trim(BRASS, disc(46, 10, 3).facing_front().at(0, -302, 810))
    case.trim(DIAL, disc(39, 4).facing_front().at(0, -307, 810))

    rail = rod((-310, -372, 0), (310, -372, 0), 11) + rod((270, -322, 0), (270, -372, 0), 9).paired()
    door = case.carry("OvenDoor", 7.5, hinge("X", (0, -328, 264), (0, 88), stands=22, drive=Drive(90, 12)))
    door.solid(NAVY, block(744, 478, 36, bevel=8, corner=14).facing_front().at(0, -310, 503))
    door.trim(SMOKED_GLASS, block(480, 230, 44, 1, corner=36).facing_front().at(0, -310, 475))
    door.trim(BRASS, rail.at(z=680), block(500, 250, 41, 1, corner=44).facing_front().at(0, -310, 475))

    drawer = case.carry("WarmingDrawer", 4, slide("Y", (0, -292, 160), (-380, 0)))
    drawer.solid(NAVY, block(744, 170, 36, bevel=8, corner=14).facing_front().at(0, -310, 162))
    drawer.solid(IRON, tray(690, 500, 130, 8).at(0, -42, 160))
    drawer.trim(BRASS, rail.at(z=190))

    dial = lathe([(30, 0), (30, 6), (23, 10), (21, 34)], bevel=2).facing_front()
    for number, across in enumerate((-290, -160, 160, 290), start=1):
        knob = case.carry(f"Knob{number}", 0.09, hinge("Y", (across, -300, 810), (0, 240)))
        knob.solid(BRASS, dial.at(across, -301, 810))
        knob.trim(CREAM, block(8, 12, 42, bevel=2).at(across, -337, 810))
    return case


def stand_mixer() -> Body:
    stand = Body("Stand", 5.5)
    stand.solid(RED, block(330, 210, 30, bevel=12, corner=95).at(-10, 0, 19))
    neck = [(58, 24), (150, 24), (136, 130), (146, 238), (62, 238), (84, 130)]
    stand.solid(RED, slab(neck, 100, bevel=24, corner=30).facing_front())
    stand.trim(RUBBER, disc(14, 6).at(105, 60, 3).paired("XY").at(x=-10))
    stand.trim(CHROME, disc(13, 106, 3).facing_front().at(112, 0, 226))
    bowl = [(56, 34), (52, 48), (100, 78), (108, 190), (114, 194), (104, 194), (96, 82), (30, 56)]
    stand.trim(STEEL, lathe(bowl, bevel=30).at(x=-66))
    handle = tube([(0, -104, 172), (0, -152, 172), (0, -146, 104), (0, -96, 100)], 6, bend=24)
    stand.trim(STEEL, handle.turned("Z", -35).at(x=-66))
    stand.unseen(disc(60, 20).at(-66, 0, 44))

    head = stand.carry("Head", 4.2, hinge("Y", (112, 0, 226), (0, 50), stands=16, drive=Drive(150, 8)))
    motor = [(26, -168), (56, -140), (69, -20), (64, 120), (30, 172)]
    head.solid(RED, lathe(motor, bevel=40).facing_right().at(0, 0, 296))
    head.trim(CHROME, disc(25, 20, 4).facing_right().at(-170, 0, 296))
    head.trim(CHROME, lathe([(38, 216), (46, 222), (46, 250)], bevel=3).at(x=-66))
    head.trim(nameplate("BAKER 5"), block(88, 22, 8).facing_front().at(10, -65.5, 298))
    head.trim(RUBBER, ball(9).at(86, -74, 274), rod((86, -50, 274), (86, -72, 274), 3))

    whisk = head.carry("Whisk", 0.18, hinge("Z", (-66, 0, 216), drive=Drive(damping=0.02, speed=240)))
    whisk.solid(CHROME, lathe([(17, 176), (17, 190), (7, 196), (7, 216)]).at(x=-66))
    wire = tube([(12, 0, 180), (58, 0, 110), (0, 0, 70), (-58, 0, 110), (-12, 0, 180)], 1.6, bend=45)
    whisk.trim(CHROME, *(wire.turned("Z", angle).at(x=-66) for angle in range(0, 180, 36)))
    whisk.unseen(disc(40, 80).at(-66, 0, 130))
    return stand


def record_player() -> Body:
    plinth = Body("Plinth", 4.8)
    plinth.solid(WALNUT, block(450, 360, 70, bevel=4, corner=14).at(z=53))
    plinth.trim(STEEL, block(426, 336, 4, corner=8).at(z=89))
    plinth.trim(RUBBER, lathe([(22, 0), (28, 20)], bevel=2).at(180, 135).paired("XY"))
    plinth.trim(nameplate("HI-FI 33"), block(88, 22, 3).facing_front().at(-150, -180, 53))
    plinth.trim(CHROME, disc(13, 16, 2).facing_front().row(3, x=44).at(135, -186, 53))
    plinth.trim(GRAPHITE, lathe([(30, 91), (30, 100), (18, 106)], bevel=2).at(165, 105))
    plinth.trim(GRAPHITE, disc(15, 6).at(180, -135, 94))

    platter = plinth.carry("Platter", 1.4, hinge("Z", (-45, -5, 92), drive=Drive(damping=0.1, speed=200)))
    platter.solid(CHROME, lathe([(156, 93), (156, 100), (152, 109)], bevel=1.5).at(-45, -5))
    platter.trim(VINYL, disc(149, 3).at(-45, -5, 111))
    platter.trim(CHROME, disc(3.5, 14).at(-45, -5, 116))

    arm = plinth.carry("Tonearm", 0.16, hinge("Z", (165, 105, 106), (-42, 0), stands=-20))
    curve = [(165, 150, 128), (165, -20, 128), (178, -70, 128), (160, -112, 126)]
    arm.trim(CHROME, tube(curve, 4.5, bend=30))
    arm.solid(GRAPHITE, disc(14, 34, 3).at(165, 105, 123), disc(15, 24, 2).facing_front().at(165, 144, 128))
    arm.solid(ORANGE, block(18, 36, 13, bevel=2).turned("Z", -24).at(154, -126, 122))

    lid = plinth.carry("Lid", 1.1, hinge("X", (0, 182, 90), (-85, 0), stands=-68, drive=Drive(30, 2)))
    lid.trim(WALNUT, shell(450, 360, 68, 8, bevel=3, corner=14).turned("X", 180).at(z=126))
    lid.unseen(tray(450, 360, 68, 8).turned("X", 180).at(z=126))
    lid.trim(TEAL, block(430, 340, 4, corner=8).at(z=150))
    lid.trim(BRASS, rod((120, 182, 90), (170, 182, 90), 6).paired(), block(50, 5, 20).at(0, -181, 104))
    return plinth
