import { AllCommunityModule, createGrid, ModuleRegistry } from 'ag-grid-community';
import { definePage } from './harness.js';

ModuleRegistry.registerModules([AllCommunityModule]);

definePage((container, refusing) => {
  container.style.height = '300px';
  const rowData = Array.from({ length: 1000 }, (_, row) => ({ name: `Item ${row}`, note: `Note ${row}`, paid: false }));
  const clicked = [];
  const grid = createGrid(container, {
    rowData,
    columnDefs: [{ field: 'name' }, { field: 'note', editable: true }, { field: 'paid', editable: true }],
    readOnlyEdit: refusing,
    onCellClicked: ({ value }) => clicked.push(value),
  });
  const state = () => ({ clicked, notes: rowData.slice(0, 3).map((row) => row.note), paid: rowData.filter((row) => row.paid).map((row) => row.name) });
  return { state, destroy: () => grid.destroy() };
});
