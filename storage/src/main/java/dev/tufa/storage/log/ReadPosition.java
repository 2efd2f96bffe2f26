package dev.tufa.storage.log;

/** The next offset that a reader needs, with whatever else it must know to resume. */
public record ReadPosition(long offset, String note) {}
