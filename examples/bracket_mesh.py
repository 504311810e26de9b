"""Prints the mesh of bracket.c, a tapered plate with three holes, in curved hexahedra.

python3 examples/bracket_mesh.py > examples/bracket.msh
"""

import math

Point = tuple[float, float, float]

EDGES = [0.0, 0.08, 0.145, 0.2]  # of the panels along x, in metres; each has one hole
THICKNESS = 0.012
AROUND, OUTWARD = 4, 2  # cells along a panel's side, and from its hole to that side

# Gmsh's nodes of a second-order quadrilateral and hexahedron, as steps along their axes.
QUADRILATERAL = "00 20 22 02 10 21 12 01 11".split()
HEXAHEDRON = (
    "000 200 220 020 002 202 222 022 100 010 001 210 201 120 221 021 "
    "102 012 212 122 110 101 011 211 121 112 111"
).split()


def position(panel: int, side: int, outward: float, along: float, through: float) -> Point:
    """The last three run from 0 to 1. The sides are the left, bottom, right and top."""
    left, right = EDGES[panel : panel + 2]
    depths = [0.085 - 0.22 * x for x in (left, right)]
    corners = [complex(left), complex(left, -depths[0]), complex(right, -depths[1]), complex(right)]
    angle = math.pi / 2 * (1.5 + side + along)
    hole = sum(corners) / 4 + 0.14 * sum(depths) * complex(math.cos(angle), math.sin(angle))
    rim = corners[side] + along * (corners[(side + 1) % 4] - corners[side])
    point = hole + outward * (rim - hole)
    return round(point.real, 7) + 0.0, round(point.imag, 7) + 0.0, round(through * THICKNESS, 7)


def main() -> None:
    nodes: dict[Point, int] = {}
    elements: list[str] = []

    def add(kind: int, group: int, place: tuple[int, int, int, int], steps: list[str]) -> None:
        panel, side, i, j = place
        tags = []
        for a, b, c in (map(int, step) for step in steps):
            point = position(panel, side, (i + a / 2) / OUTWARD, (j + b / 2) / AROUND, c / 2)
            tags.append(nodes.setdefault(point, len(nodes) + 1))
        elements.append(" ".join(map(str, [len(elements) + 1, kind, 2, group, group, *tags])))

    for panel in range(len(EDGES) - 1):
        for side in range(4):
            for j in range(AROUND):
                for i in range(OUTWARD):
                    add(12, 3, (panel, side, i, j), HEXAHEDRON)
                if side == 3 or panel == side == 0:
                    face = ["2" + step for step in QUADRILATERAL]
                    add(10, 2 if side else 1, (panel, side, OUTWARD - 1, j), face)

    print("$MeshFormat", "2.2 0 8", "$EndMeshFormat", sep="\n")
    print("$PhysicalNames", 3, '2 1 "wall"', '2 2 "top"', '3 3 "steel"', sep="\n")
    print("$EndPhysicalNames", "$Nodes", len(nodes), sep="\n")
    for point, tag in nodes.items():
        print(tag, *point)
    print("$EndNodes", "$Elements", len(elements), *elements, "$EndElements", sep="\n")


if __name__ == "__main__":
    main()
