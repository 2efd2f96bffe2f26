package dev.tufa.storage.log;

/** Where an append's rows went. */
public record Appended(long firstOffset, long endOffset, long clock) {}
