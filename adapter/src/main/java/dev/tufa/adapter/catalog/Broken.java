package dev.tufa.adapter.catalog;

/** Stands for an object that could not be opened after a restart. Its data is left as it is. */
public record Broken(String cause) implements CatalogObject {
  String lastError() {
    return "It could not be opened: " + cause;
  }
}
