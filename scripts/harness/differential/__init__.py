"""Generated programs, on which kiln must agree with `dotnet` in every mode."""
