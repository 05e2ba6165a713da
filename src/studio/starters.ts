// The texts that a new rule set can start from.

const BUILDING = `// Type, and the city follows.
// Ctrl+Space lists the operations.
floors := 3 range(1, 12);
floorHeight := 3.0 range(2.5, 5);
pitch := 30 range(5, 60);
walls := '#e9dcc3';
ground := '';        // a raster table

// Each row starts at the first rule.
Lot --> fall := groundMax(%s, @ground)
              - groundMin(%s, @ground)
        placePolygonOnSurface(@ground)
        color(@walls)
        extrude(fall + @floors * @floorHeight)
        { hasTag(%p, 'Side') %each : Wall,
          hasTag(%p, 'Top') : Roof };

Roof --> roofHip(@pitch, 0.3)
         color('#b5593c') Tiles;

// Party walls get no windows.
Wall --> cutHidden('Wall')
         { hasTag(%p, 'Exposed')
           AND width(scope(%p)) > 2.5
           AND height(scope(%p)) > 2.5
           %each : Facade, %rest : Blank };

Facade --> repeatY(@floorHeight) repeatX(3)
           { true %each : Bay };

Bay --> sliceX([%f, 1.2, %f], ['A', 'Middle', 'A'])
        sliceY([0.9, 1.4, %f], ['A', 'Pane', 'A'],
               hasTag(%p, 'Middle'))
        color('#46637f', hasTag(%p, 'Pane'))
        Front;
`;

const BLOCK = `// Cuts each block into lots, and builds on them.
lotArea := 500 range(150, 2000);
street := 12 range(4, 30);
floors := 4 range(1, 12);

Block --> offset(-@street / 2.0)
          { hasTag(%p, 'Inside') %each : Land,
            %rest : NIL };

Land --> subdivide(@lotArea, 10, 0.3)
         { hasTag(%p, 'Inner') : Garden,
           %rest %each : Lot };

Lot --> setback(random(9.0, 13.0), 0, 0, 0)
        { hasTag(%p, 'Border') %each : House,
          %rest : Garden };

House --> color(choose('#e9dcc3', '#dfe6ea'))
          extrude(3 * random(1, @floors))
          { hasTag(%p, 'Top') : Roof,
            %rest : Walls };

Roof --> roofHip(30) color('#b5593c') Tiles;

Garden --> translate(0, 0, 0.1) color('#9cc48c') Lawn;
`;

export const STARTERS = new Map([
  ['building', { label: 'A simple building', text: BUILDING }],
  ['block', { label: 'Houses on a block', text: BLOCK }],
]);
