package dev.tufa.storage.store;

/** An object in the catalog. Ids rise in order of creation, and outlast a replacement. */
public record CatalogEntry(long id, Definition definition) {}
