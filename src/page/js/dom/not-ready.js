/** @type {(state: string, detail?: string, data?: object) => NotReady} */
export const notReady = (state, detail, data) => ({ outcome: 'miss', state, detail, data });
