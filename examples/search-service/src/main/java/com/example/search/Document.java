package com.example.search;

import org.springframework.util.Assert;

/** What can be found. Python gets it as its dataclass of the same name. */
record Document(String id, String text) {
    Document {
        Assert.hasText(id, "A document needs an id");
        Assert.hasText(text, "Document " + id + " needs a text");
    }
}
