// A ribbed bracket, to be fixed at "wall" and loaded at "tip".
SetFactory("OpenCASCADE");
Box(1) = {0, 0, 0, 0.25, 1, 1.2}; Box(2) = {0, 0, 0, 2, 1, 0.25}; Box(3) = {0, 0.42, 0, 1.3, 0.16, 0.8};
Cylinder(4) = {1.6, 0.5, 0, 0, 0, 0.6, 0.3};
BooleanUnion(5) = {Volume{1}; Delete;}{Volume{2, 3, 4}; Delete;};
Cylinder(6) = {1.6, 0.5, -1, 0, 0, 3, 0.15}; Cylinder(7) = {0.7, -1, 0.52, 0, 3, 0, 0.14};
BooleanDifference(8) = {Volume{5}; Delete;}{Volume{6, 7}; Delete;};
Physical Volume("steel") = {8};
Physical Surface("wall") = Surface In BoundingBox{-0.01, -1, -1, 0.01, 2, 2};
Physical Surface("tip") = Surface In BoundingBox{1.99, -1, -1, 2.01, 2, 2};
Mesh.Algorithm3D = 10;
