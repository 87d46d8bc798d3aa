-- From format version 1 to 2.

-- Known once the fusion study has read the file.
ALTER TABLE sources ADD COLUMN loops INTEGER;
