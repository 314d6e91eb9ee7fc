/** Sends text to the service. Only a BiDi preload script gets one. */
declare const send: ((text: string) => void) | undefined;
