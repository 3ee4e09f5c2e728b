"""Furniture and a lamp."""

from grading.demo.modelling.assembly import Body, Drive, hinge, slide
from grading.demo.modelling.finishes import (
    BRASS,
    CHROME,
    CREAM,
    GRAPHITE,
    IRON,
    OAK,
    ORANGE,
    RUBBER,
    TEAL,
    TWEED,
    WALNUT,
)
from grading.demo.modelling.shapes import (
    arc,
    ball,
    block,
    disc,
    lathe,
    moulding,
    rectangle,
    rod,
    slab,
    spring,
    tray,
    tube,
)

_COIN_STACKS = ((-250, 110, 6), (-170, 140, 4), (-190, 40, 2), (90, 120, 3), (170, 60, 1))


def nightstand() -> Body:
    case = Body("Case", 11)
    case.solid(WALNUT, block(560, 420, 26, bevel=8, corner=20).at(z=593), block(520, 400, 20).at(z=240))
    case.solid(WALNUT, block(20, 400, 330).at(250, 0, 415).paired(), block(480, 10, 330).at(0, 195, 415))
    case.solid(WALNUT, rod((235, 175, 36), (195, 140, 236), 12, 22).paired("XY"))
    case.trim(WALNUT, block(480, 380, 14).at(0, -10, 415), block(390, 20, 36).at(0, 140, 212).paired("Y"))
    case.trim(BRASS, rod((242, 181, 2), (234, 174, 42), 10, 13).paired("XY"))
    knob = lathe([(11, 0), (6, 5), (6, 16), (17, 22), (17, 28), (9, 32)]).facing_front()
    for name, height, paint, stands in (("TopDrawer", 501, CREAM, -150), ("BottomDrawer", 329, TEAL, -40)):
        drawer = case.carry(name, 1.8, slide("Y", (0, -200, height), (-300, 0), stands=stands))
        drawer.solid(paint, block(474, 18, 152, bevel=3).at(0, -191, height))
        drawer.solid(OAK, tray(460, 360, 124, 11).at(0, -2, height - 6))
        drawer.trim(BRASS, knob.at(0, -200, height))
    return case


def sea_chest() -> Body:
    chest = Body("Chest", 17)
    plank = block(800, 22, 112, bevel=4).at(y=219).paired("Y") + block(22, 416, 112, 4).at(x=389).paired()
    chest.trim(OAK, plank.row(3, z=112).at(z=208))
    chest.unseen(tray(800, 460, 376, 22).at(z=188))
    chest.trim(WALNUT, moulding(rectangle(800, 460), [(16, 26), (16, 66), (2, 84)], bevel=4))
    chest.trim(WALNUT, lathe([(26, 0), (42, 14), (32, 28)], bevel=6).at(350, 180).paired("XY"))
    chest.trim(IRON, block(54, 6, 292).at(250, 232, 230).paired("XY"))
    chest.trim(IRON, block(44, 44, 292, bevel=3).at(383, 213, 230).paired("XY"))
    stud = lathe([(9, 0), (7, 4), (3, 6)], bevel=0).facing_front()
    chest.trim(BRASS, stud.row(3, z=100).at(250, -235, 230).paired())
    escutcheon = slab([(0, -62), (46, -30), (46, 44), (-46, 44), (-46, -30)], 8)
    chest.trim(BRASS, escutcheon.facing_front().at(0, -232, 316))
    chest.trim(IRON, (disc(9, 4) + block(8, 24, 4).at(y=-14)).facing_front().at(0, -236, 316))
    grip = tube([(408, -70, 280), (428, -70, 205), (428, 70, 205), (408, 70, 280)], 8, bend=30)
    chest.trim(BRASS, (grip + disc(20, 14, 3).facing_right().at(405, 70, 280).paired("Y")).paired())

    chest.trim(TEAL, block(750, 410, 20).at(z=300))
    for x, y, count in _COIN_STACKS:
        chest.trim(BRASS, disc(36, 12, 2).row(count, z=12).at(x, y, 310 + 6 * count))

    lid = chest.carry("Lid", 6.5, hinge("X", (0, 230, 378), (-105, 0), stands=-105))
    stave = block(800, 22, 70, bevel=4).at(y=-290).turned("X", -90)
    for step in range(-3, 4):
        lid.solid(OAK, stave.turned("X", step * 13.3).at(z=206))
    end = slab([(228, 174), *arc(300, 43.4, 136.6), (-228, 174)], 24, bevel=1)
    lid.trim(WALNUT, end.facing_right().at(391, 0, 206).paired())
    lid.trim(WALNUT, block(800, 22, 40, 4).at(0, 219, 399).paired("Y"))
    strap = [(236, 174), *arc(307, 42, 138), (-236, 174), (-226, 174), *arc(296, 138, 42), (226, 174)]
    lid.trim(IRON, slab(strap, 54).facing_right().at(250, 0, 206).paired())
    lid.trim(BRASS, block(40, 8, 64, bevel=3).at(0, -236, 390))
    lid.trim(BRASS, rod((215, 234, 378), (285, 234, 378), 9).paired())
    for step in range(-2, 3):
        lid.trim(BRASS, stud.at(250, -306).paired().turned("X", step * 19 - 90).at(z=206))
    return chest


def office_chair() -> Body:
    base = Body("Base", 6)
    spoke = slab([(20, 105), (320, 72), (320, 92), (20, 150)], 36, bevel=6, corner=8).facing_front()
    base.solid(CHROME, spoke.around(5))
    base.solid(GRAPHITE, lathe([(38, 96), (38, 156), (28, 164), (28, 290)], bevel=3))
    wheels = disc(29, 16, 4).facing_front().at(312, 13, 29).paired("Y")
    base.trim(RUBBER, (wheels + rod((304, 0, 30), (304, 0, 76), 11)).around(5))

    gas_lift = slide("Z", (0, 0, 290), (0, 110), stands=50, drive=Drive(40_000, 1500))
    column = base.carry("Column", 1.2, gas_lift)
    column.solid(CHROME, rod((0, 0, 170), (0, 0, 375), 17))

    seat = column.carry("Seat", 6.5, hinge("Z", (0, 0, 375), stands=8))
    seat.trim(GRAPHITE, block(170, 230, 36, bevel=8).at(z=388), rod((70, -40, 385), (250, -70, 380), 6))
    seat.solid(WALNUT, block(500, 480, 16, bevel=5, corner=110).at(z=414))
    seat.solid(TWEED, block(480, 460, 76, bevel=32, corner=110).at(z=458))
    arm = tube([(180, 70, 400), (282, 70, 400), (282, 70, 630), (282, -110, 630)], 11, bend=55)
    seat.trim(CHROME, arm.paired())
    seat.solid(WALNUT, block(58, 250, 20, bevel=7, corner=26).at(282, -40, 648).paired())

    back = seat.carry("Back", 3.4, hinge("X", (0, 120, 388), (-25, 0), stands=-7, drive=Drive(300, 20)))
    back.trim(CHROME, tube([(50, 110, 388), (50, 285, 388), (50, 272, 760)], 11, bend=70).paired())
    outline = [(-235, 0), (235, 0), (205, 400), (-205, 400)]
    back.solid(WALNUT, slab(outline, 16, bevel=5, corner=110).facing_front().at(0, 256, 560))
    for height, width in ((630, 440), (758, 426), (886, 396)):
        back.trim(TWEED, block(width, 132, 62, bevel=26, corner=56).facing_front().at(0, 222, height))
    back.unseen(block(420, 60, 380).at(0, 220, 758))
    return base


def desk_lamp() -> Body:
    base = Body("Base", 2.6)
    base.solid(WALNUT, lathe([(104, 0), (104, 18), (96, 26)], bevel=3))
    base.trim(ORANGE, lathe([(78, 26), (74, 36), (24, 46)], bevel=4))
    base.trim(BRASS, lathe([(9, 26), (9, 44), (5, 46), (5, 52)]).at(20, -56))

    turret = base.carry("Turret", 0.2, hinge("Z", (0, 0, 46), (-150, 150), drive=Drive(damping=0.2)))
    turret.solid(BRASS, lathe([(22, 46), (22, 54), (14, 62)]))
    cheek = slab([(-24, 58), (24, 58), (16, 118), (-16, 118)], 4, corner=14).facing_front()
    turret.trim(ORANGE, cheek.at(y=15).paired("Y"))

    holds = Drive(stiffness=60, damping=2)
    pivot = (disc(15, 44, 3) + disc(7, 54)).facing_front()
    lower = turret.carry("LowerArm", 0.25, hinge("Y", (0, 0, 100), (-50, 40), stands=20, drive=holds))
    lower.solid(ORANGE, block(9, 14, 290).at(11, 0, 245).paired())
    lower.trim(BRASS, pivot.at(z=100), rod((0, -28, 262), (0, 28, 262), 3))
    coil = spring(7, 96, 9, 1.8).at(0, 24, 190) + rod((0, 24, 238), (0, 24, 264), 1.8)
    lower.trim(CHROME, (coil + rod((0, 24, 100), (0, 24, 144), 1.8)).paired("Y"))

    upper = lower.carry("UpperArm", 0.2, hinge("Y", (0, 0, 390), (-130, -20), stands=-88, drive=holds))
    upper.solid(ORANGE, block(9, 14, 270).at(9, 0, 525).paired())
    upper.trim(BRASS, (disc(22, 24, 3) + disc(8, 40)).facing_front().at(z=390))

    head = upper.carry("Head", 0.35, hinge("Y", (0, 0, 660), (20, 130), stands=92, drive=holds))
    bell = [(94, -150), (84, -96), (38, -52), (34, 4), (14, 20)]
    head.solid(ORANGE, lathe(bell, bevel=22).at(-46, 0, 670))
    head.trim(CREAM, lathe([(92, -154), (95, -150), (93, -136)]).at(-46, 0, 670), ball(32).at(-46, 0, 524))
    head.trim(BRASS, (disc(17, 24, 3) + disc(7, 38)).facing_front().at(z=660), disc(8, 16).at(-46, 0, 695))
    return base
