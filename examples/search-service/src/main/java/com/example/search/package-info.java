/** A web service that finds documents by their meaning. */
@NullMarked
package com.example.search;

import org.jspecify.annotations.NullMarked;
