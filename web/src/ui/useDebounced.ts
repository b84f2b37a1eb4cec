import { useEffect, useState } from "react";

/** The value, once it has stopped changing. */
export function useDebounced<T>(value: T, milliseconds = 150) {
  const [settled, setSettled] = useState(value);
  useEffect(() => {
    const timer = setTimeout(() => setSettled(value), milliseconds);
    return () => clearTimeout(timer);
  }, [value, milliseconds]);
  return settled;
}
